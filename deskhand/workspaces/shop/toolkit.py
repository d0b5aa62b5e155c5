"""Larkspur Outfitters: how the desk reaches the shop, and a procedure for each request that it knows."""

from deskhand import Access, Customer, NeedsPerson, ToolContext, Work, procedure

from .actions import (
    DAMAGE_DAYS,
    RETURN_DAYS,
    cancel_order,
    change_address,
    dollars,
    get_order,  # noqa: F401
    issue_refund,
    list_orders,  # noqa: F401  # every tool that is in this module is the agent's
    shop,
    start_return,
)
from .finding import ago, contents, find_address, find_items, find_order, find_orders, named, units_affected
from .shop import Order, Shop
from .spotting import ADDRESS, ORDER, PRODUCT, says

# Triage reads each of these as the plain word, so an example about a tent teaches it about boots too.
STAND_INS = {"this address": ADDRESS, "order": ORDER, "item": PRODUCT}
TRACE_AFTER_DAYS = 9  # seven business days


def connect(access: Access) -> Shop:
    return Shop(access.home / "shop.db", write=access.write)


def identify(ctx: ToolContext) -> Customer | None:
    return shop(ctx).customer(ctx.customer.address)


@procedure
def order_status(work: Work) -> None:
    """Where is my order?"""
    for order in find_orders(work, likely=("processing", "shipped", "lost")):
        report_on(work, order)


@procedure(covers=["order_status", "refund"])
def cancel(work: Work) -> None:
    """Cancel my order."""
    for order in find_orders(work, likely=("processing",)):
        some = 0 < len(named(work.request.text, order)) < len(order.items)
        if (
            some
            and order.status == "processing"
            and says("only|from|keep|still want|the rest", work.request.context)
        ):
            work.unsure(f"The customer may want to cancel only part of order {order.id}.")
        work.propose(cancel_order, order_id=order.id)


@procedure(label="change_address", covers=["order_status"])
def redirect(work: Work) -> None:
    """Send my order somewhere else."""
    for order in find_orders(work, likely=("processing",)):
        # A shipped order gets the rule's refusal at once, with no question about the new address first.
        address = find_address(work, order) if order.status == "processing" else order.address
        work.propose(change_address, order_id=order.id, address=address)


@procedure(label="return", covers=["refund"])
def take_back(work: Work) -> None:
    """I want to send something back."""
    order = find_order(work, likely=("delivered",))
    items = find_items(work, order) if within(order, RETURN_DAYS) else order.items
    # What can go back goes first, since the refusal of a final-sale item ends the procedure.
    for final in (False, True):
        if skus := [item.sku for item in items if item.final_sale == final]:
            work.propose(start_return, order_id=order.id, skus=skus)


@procedure(covers=["return", "refund"])
def damaged(work: Work) -> None:
    """Something arrived damaged, or is not what I ordered."""
    order = find_order(work, likely=("delivered",))
    if order.status != "delivered":
        work.unsure(f"The message reads as a damaged or wrong item, but order {order.id} is {order.status}.")
    units = order.items
    if within(order, DAMAGE_DAYS):
        units = [item for item in find_items(work, order) for _ in range(units_affected(work, item))]
    pay_back(work, order, sum(item.price_cents for item in units), [item.sku for item in units])


@procedure(covers=["order_status", "cancel", "refund"])
def lost(work: Work) -> None:
    """My parcel never came."""
    refund_if_lost(work, find_order(work, likely=("lost", "shipped")))


@procedure
def refund(work: Work) -> None:
    """I want my money back, and do not say why."""
    order = find_order(work, likely=("lost",))
    if order.status not in ("lost", "shipped"):
        work.unsure(f"The customer asks for a refund on order {order.id}, and the floor cannot tell why.")
    refund_if_lost(work, order)


def refund_if_lost(work: Work, order: Order) -> None:
    """Refund a parcel that the carrier has lost, or say where it is."""
    if order.status == "delivered":
        raise NeedsPerson(f"Order {order.id} is marked delivered, but the customer does not have it.")
    if order.status == "lost":
        pay_back(work, order, order.total_cents, [])
        return
    if order.status == "shipped" and (order.shipped_days_ago or 0) > TRACE_AFTER_DAYS:
        raise NeedsPerson(
            f"Order {order.id} shipped {ago(order.shipped_days_ago)}: ask the carrier to trace it."
        )
    report_on(work, order)
    if order.status == "shipped":
        work.say(
            "We cannot refund a parcel that is still marked as shipped. If there has been no new scan for "
            "7 business days, tell us and we will ask the carrier to trace it.",
            article="lost-parcels",
        )


def within(order: Order, days: int) -> bool:
    """Outside its window a request is refused whatever the item, so there is no point in asking which."""
    return order.delivered_days_ago is not None and order.delivered_days_ago <= days


def pay_back(work: Work, order: Order, cents: int, units: list[str]) -> None:
    left = order.total_cents - order.refunded_cents
    # With nothing left, one cent still reaches the rule, which words the refusal.
    work.propose(issue_refund, order_id=order.id, amount_cents=max(min(cents, left), 1), units=units)


def report_on(work: Work, order: Order) -> None:
    tracking = f"{order.carrier}, tracking number {order.tracking}"
    state = {
        "processing": f"was placed {ago(order.placed_days_ago)} and is still processing: it has not shipped yet. "
        "We will email you a tracking number as soon as it leaves our warehouse.",
        "shipped": f"shipped {ago(order.shipped_days_ago)} and is on its way with {tracking}.",
        "delivered": f"was delivered {ago(order.delivered_days_ago)} by {tracking}.",
        "lost": f"was sent with {tracking}, and I am sorry to say that the carrier has confirmed it is lost.",
        "cancelled": "was cancelled before it shipped, and you have not been charged for it.",
    }[order.status]
    work.say(f"Your order {order.id} ({contents(order)}) {state}", article="tracking-your-order")
    if order.refunded_cents:
        refunded = f"We have refunded {dollars(order.refunded_cents)} on it, to your original payment method."
        work.say(refunded, article="refund-timing")
