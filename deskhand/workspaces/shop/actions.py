"""The shop's tools. Each check is one rule of RULES.md, worded for the customer."""

from collections import Counter
from typing import Annotated, Any

from pydantic import Field

from deskhand import NeedsPerson, RuleBroken, ToolContext, tool

from .shop import Item, Order, Shop

OrderId = Annotated[str, Field(pattern=r"^LO-[0-9]{5}$")]
RETURN_DAYS, DAMAGE_DAYS, LARGEST_REFUND = 30, 14, 300_00
STATES = {
    "processing": "is still processing and has not shipped yet",
    "shipped": "has already shipped and is on its way",
    "delivered": "has already shipped and been delivered",
    "lost": "has shipped, and the carrier has confirmed that it is lost",
    "cancelled": "has already been cancelled",
}
NOT_FOUND = (
    "I could not find {what} under this email address. To protect your privacy we only discuss or change an "
    "order for the address that placed it, so please write from the email address on the order."
)


def shop(ctx: ToolContext) -> Shop:
    client: Shop = ctx.client
    return client


def dollars(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def own_order(ctx: ToolContext, order_id: str) -> Order:
    """Someone else's order reads as not found."""
    for order in shop(ctx).orders(ctx.customer.address):
        if order.id == order_id:
            return order
    raise RuleBroken(NOT_FOUND.format(what=f"order {order_id}"), article="tracking-your-order")


def items_of(order: Order, skus: list[str]) -> list[Item]:
    if missing := set(skus) - {item.sku for item in order.items}:
        raise RuleBroken(f"Order {order.id} does not contain {', '.join(sorted(missing))}.")
    return [item for item in order.items if item.sku in skus]


@tool(risk="read")
def list_orders(ctx: ToolContext) -> list[Order]:
    """The customer's own orders, newest first, with status, tracking and items."""
    if orders := shop(ctx).orders(ctx.customer.address):
        return orders
    raise RuleBroken(NOT_FOUND.format(what="an order"), article="tracking-your-order")


@tool(risk="read")
def get_order(ctx: ToolContext, order_id: OrderId) -> Order:
    """One order by its number. Not needed for an order that is already listed."""
    return own_order(ctx, order_id)


@tool(
    risk="irreversible",
    key="{order_id}",
    preview="Cancel order {order_id}",
    confirm="I have cancelled order {order_id}. You have not been charged: any pending authorization on your "
    "card drops off in 3-5 business days.",
    article="cancelling-an-order",
    idempotent=True,
)
def cancel_order(ctx: ToolContext, order_id: OrderId) -> None:
    """Cancel a whole order that has not shipped. Not for delivered orders: use start_return."""
    shop(ctx).update(order_id, ctx.key, status="cancelled")


@cancel_order.check
def can_cancel(ctx: ToolContext, order_id: OrderId) -> None:
    """An order can be cancelled while it is processing."""
    status = own_order(ctx, order_id).status
    if status == "cancelled":
        raise RuleBroken(f"Order {order_id} {STATES[status]}, and you have not been charged for it.")
    if status != "processing":
        advice = (
            ""
            if status == "lost"
            else f" You can return eligible items within {RETURN_DAYS} days of delivery."
        )
        raise RuleBroken(f"I am sorry, order {order_id} {STATES[status]}, so it cannot be cancelled.{advice}")


@cancel_order.verify
def is_cancelled(ctx: ToolContext, order_id: OrderId) -> bool:
    return own_order(ctx, order_id).status == "cancelled"


Address = Annotated[str, Field(pattern=r'^[^\n"\\]{5,180} [0-9]{5}(-[0-9]{4})?$')]


@tool(
    risk="irreversible",  # a parcel may leave for the new address at any moment
    key="{order_id}:{address}",
    preview="Send order {order_id} to {address} instead of {old}",
    confirm="I have changed the delivery address of order {order_id} to {address}.",
    article="changing-your-address",
    idempotent=True,
)
def change_address(ctx: ToolContext, order_id: OrderId, address: Address) -> None:
    """Change where an unshipped order goes. Needs the whole new address, ending in its ZIP code."""
    shop(ctx).update(order_id, ctx.key, address=address)


@change_address.check
def can_redirect(ctx: ToolContext, order_id: OrderId, address: Address) -> dict[str, Any]:
    """The address can be changed while the order is processing."""
    order = own_order(ctx, order_id)
    if order.status != "processing":
        refusal = f"I am sorry, order {order_id} {STATES[order.status]}, so we cannot change its address."
        if order.status == "shipped":
            refusal += " If the carrier cannot deliver it, the parcel is held at the local depot for 5 business days."
        raise RuleBroken(refusal)
    return {"old": order.address}


@change_address.verify
def is_redirected(ctx: ToolContext, order_id: OrderId, address: Address) -> bool:
    return own_order(ctx, order_id).address == address


Skus = Annotated[list[str], Field(min_length=1, max_length=20)]


@tool(
    risk="reversible",
    key="{order_id}:{which}",
    preview="Start a return of {names} from order {order_id}",
    confirm="I have started a return of the {names} from order {order_id}. We will email you a prepaid label, "
    "valid for 21 days, and a $6.50 label fee is deducted from your refund.",
    article="returns-policy",
    idempotent=True,
)
def start_return(ctx: ToolContext, order_id: OrderId, skus: Skus) -> None:
    """Start a return of unwanted items. Not for items that arrived damaged or wrong: use issue_refund."""
    shop(ctx).set_returning(order_id, ctx.key, skus, True)


@start_return.check
def can_return(ctx: ToolContext, order_id: OrderId, skus: Skus) -> dict[str, Any]:
    """Items can be returned within 30 days of delivery, unless they are final sale."""
    order = own_order(ctx, order_id)
    if order.delivered_days_ago is None:
        raise RuleBroken(
            f"Order {order_id} {STATES[order.status]}. An order has to be delivered before a return can start."
        )
    items = items_of(order, skus)
    for item in items:
        if item.final_sale:
            raise RuleBroken(
                f"I am sorry, the {item.name} is a final-sale item, and final sale cannot be returned.",
                article="final-sale-items",
            )
        if item.returning or item.refunded_units == item.quantity:
            raise RuleBroken(
                f"The {item.name} from order {order_id} is already being returned or has been refunded."
            )
    if order.delivered_days_ago > RETURN_DAYS:
        raise RuleBroken(
            f"I am sorry, order {order_id} was delivered {order.delivered_days_ago} days ago, and we can only "
            f"accept a return within {RETURN_DAYS} days of delivery."
        )
    return {"names": " and ".join(item.name for item in items), "which": ",".join(item.sku for item in items)}


@start_return.verify
def is_returning(ctx: ToolContext, order_id: OrderId, skus: Skus) -> bool:
    return all(item.returning for item in items_of(own_order(ctx, order_id), skus))


@start_return.undo
def withdraw_return(ctx: ToolContext, order_id: OrderId, skus: Skus) -> None:
    shop(ctx).set_returning(order_id, f"{ctx.key}-undo", skus, False)


Cents = Annotated[int, Field(gt=0)]
Units = Annotated[list[str], Field(max_length=50)]


@tool(
    risk="irreversible",
    key="{order_id}:{which}",
    preview="Refund {amount} for {what} (order {order_id})",
    confirm="I am sorry about that. I have refunded {amount} for {what} (order {order_id}) to your original "
    "payment method.{after}",
    article="damaged-or-wrong-items",
    stakes=lambda args: args["amount_cents"] / 100,
    idempotent=True,
)
def issue_refund(ctx: ToolContext, order_id: OrderId, amount_cents: Cents, units: Units) -> None:
    """Refund items that arrived damaged or wrong (`units` has the SKU once for each affected unit), or a lost
    order (`units` is empty). Not for a change of mind: use start_return."""
    shop(ctx).refund(order_id, ctx.key, amount_cents, units)


@issue_refund.check
def can_refund(ctx: ToolContext, order_id: OrderId, amount_cents: Cents, units: Units) -> dict[str, Any]:
    """Damaged or wrong units reported within 14 days, or a lost order, are refunded up to $300."""
    order = own_order(ctx, order_id)
    due = order.total_cents - order.refunded_cents
    if due <= 0:
        paid = dollars(order.refunded_cents)
        raise RuleBroken(
            f"Order {order_id} has already been refunded in full: {paid}.", article="refund-timing"
        )
    if order.status == "lost":
        found = {"which": "lost", "what": "the lost parcel", "after": "", "article": "lost-parcels"}
    elif order.delivered_days_ago is None or not units:
        raise RuleBroken(
            f"Order {order_id} {STATES[order.status]}. "
            "We can refund a parcel only once the carrier confirms it is lost.",
            article="lost-parcels",
        )
    elif order.delivered_days_ago > DAMAGE_DAYS:
        raise RuleBroken(
            f"I am sorry, order {order_id} was delivered {order.delivered_days_ago} days ago, and we can only refund "
            f"damaged or wrong items reported within {DAMAGE_DAYS} days of delivery. A manufacturing defect may "
            "still be covered by the warranty."
        )
    else:
        counts, items = Counter(units), items_of(order, units)
        if spent := [
            item for item in items if item.returning or counts[item.sku] > item.quantity - item.refunded_units
        ]:
            raise NeedsPerson(
                f"Order {order_id} has no {counts[spent[0].sku]} x {spent[0].name} left to refund."
            )
        if any(item.refunded_units for item in items):
            raise NeedsPerson(f"Part of this was refunded before: is it another unit of order {order_id}?")
        due = min(due, sum(item.price_cents * counts[item.sku] for item in items))
        what = " and ".join(f"{counts[item.sku]} x {item.name}" for item in items)
        which = ",".join(item.sku for item in items)
        found = {"which": which, "what": what, "after": " You do not need to send anything back."}
    if due > LARGEST_REFUND:
        raise NeedsPerson(
            f"A refund of {dollars(due)} on order {order_id} is above {dollars(LARGEST_REFUND)}."
        )
    if amount_cents > due or (amount_cents < due and not ctx.edited):  # only a reviewer may refund less
        raise RuleBroken(f"The refund due on order {order_id} is {dollars(due)}.")
    return found | {"amount": dollars(amount_cents)}


@issue_refund.verify
def is_refunded(ctx: ToolContext, order_id: OrderId, amount_cents: Cents, units: Units) -> bool:
    return bool(shop(ctx).operations(ctx.key))
