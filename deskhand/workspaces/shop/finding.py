"""Slots: which order, which items, how many, and what address. Each is looked up before it is asked for."""

import re
from collections.abc import Callable, Sized

from deskhand import Work

from . import spotting
from .actions import get_order, list_orders
from .shop import Item, Order

RECENT_DAYS = 45
EVERYTHING = (
    "everything(?! else)|(?:whole|entire) (?:order|lot)|all of it|all (?:the )?items|both (?:items|things)"
)
KEPT = re.compile(
    r"(?i)(?<!n['’]t )(?<!not )(?<!nt )\b(?:keep(?:ing)?|(?:hang|hold)(?:ing)? on ?to) (?:the|my|both)\b"
    r"(?:(?!\b(?:but|return|send)\b)[^.,;\n])*|(?<![^.,;\n])[^.,;\n]* (?:is a keeper|are keepers)\b"
)
BOTH = "both(?! items| things)|(?:two|all|all of) (?:my |open )*orders"
BOUGHT = "order(?:ed|s)?|bought|purchased?|parcel|package|delivery|shipment|tracking"
ANOTHER = "(?:other|another|duplicate) (?:one|order)"
THE_ONE = "the (?:duplicate|one)(?!-)"
NOT_EVERY_ONE = r"some of|(?:a few|several)(?! (?:day|week|hour|minute|time))|not (?:on |in )?all"
ONE_OF_THEM = "keep|first|second|one of|either|not|instead of|duplicate"


def ago(days: int | None) -> str:
    return {0: "today", 1: "yesterday"}.get(days or 0, f"{days} days ago")


def find_orders(work: Work, *, likely: tuple[str, ...]) -> list[Order]:
    """The order that the request is about, or several if it plainly says so."""
    orders, text = candidates(work, likely), work.texts[0]
    # Acting on several is the bolder reading, so a hint against it counts wherever in the message it stands.
    if len(orders) > 1 and not spotting.says(ONE_OF_THEM, work.request.answer or work.request.context):
        listed = len(spotting.order_numbers(text)) == len(orders)
        if listed or (len(orders) == 2 and spotting.says(BOTH, text)):
            return orders
    return [choose_order(work, orders, likely)]


def find_order(work: Work, *, likely: tuple[str, ...]) -> Order:
    return choose_order(work, candidates(work, likely), likely)


def choose_order(work: Work, orders: list[Order], likely: tuple[str, ...]) -> Order:
    options = {
        order.id: f"{order.id}, placed {ago(order.placed_days_ago)}: {contents(order)}" for order in orders
    }
    chosen = work.choose("order", options, ask="Which order do you mean?")
    order = next(order for order in orders if order.id == chosen)
    if order.status not in likely and not work.request.answer and not numbered(work.request.text, order):
        suited = (other for other in work.read(list_orders) if other.status in likely)
        own = {item.sku for item in order.items}
        if any(item.sku not in own for other in suited for item in named(work.request.context, other)):
            work.unsure(f"Order {order.id} is {order.status}, but the message also names another.")
    return order


def candidates(work: Work, likely: tuple[str, ...]) -> list[Order]:
    """The customer's orders, narrowed by each clue in turn, the strongest first."""
    text, around = work.request.text, work.request.around
    orders = own_orders(work)
    pointing = "\n".join(clause for clause in text.splitlines() if spotting.says(THE_ONE, clause))
    mentioned = [order for order in orders if any(numbered(said, order) for said in work.texts)]
    if pointing and not spotting.order_numbers(pointing) and mentioned and not work.request.answer:
        # It may mean the order whose number stands elsewhere in the message, or any but that one.
        return best([o for o in orders if o in mentioned or o.status in likely], named, pointing)
    for said in filter(None, (work.request.answer, text)):
        orders = best(orders, numbered, said)
        if len(spotting.order_numbers(said)) > 1 and len(orders) > 1 and not work.request.answer:
            return orders
        orders = best(orders, named, said)
        if spotting.says(BOTH, said) and "delivered" not in likely:
            return suiting(orders, likely)
    if pointing or spotting.says(ANOTHER, text):
        around = ()  # what the message named before is just what it does not mean
    elif spotting.says("latest|most recent|newest|last order", work.texts[0]) and not spotting.order_numbers(
        " ".join(around)
    ):
        return orders[:1]
    for said in around:
        orders = best(orders, numbered, said)
    if len(around) > 1:  # the sentence just before the request
        orders = best(orders, named, around[0])
    orders = suiting(orders, likely)
    for said in around:
        orders = [order for order in orders if named(said, order)] or orders
    for said in work.texts:
        days = spotting.days_ago(said) or range(0)
        orders = [o for o in orders if o.placed_days_ago in days or o.delivered_days_ago in days] or orders
    return [order for order in orders if order.placed_days_ago <= RECENT_DAYS] or orders


def own_orders(work: Work) -> list[Order]:
    """The customer's orders, provided that what the message names agrees with them."""
    text = work.request.text
    numbers = next(filter(None, map(spotting.order_numbers, work.texts)), [])
    if not (work.customer.known or numbers or spotting.says(BOUGHT, work.request.context)):
        work.unsure("A stranger who mentions no order may only be asking about the rules.")
    orders: list[Order] = work.read(list_orders)
    for number in sorted(set(numbers) - {order.id for order in orders}):
        work.read(get_order, order_id=number)  # which refuses, and so ends the procedure

    if spotting.products(text) and not numbers and not any(named(t, o) for t in work.texts for o in orders):
        work.unsure("The message names a product that is in none of the customer's orders.")
    own = {item.sku for order in orders if numbered(text, order) for item in order.items}
    elsewhere = {item.sku for order in orders for item in order.items} - own
    if own and any(skus & elsewhere and not skus & own for skus in spotting.products(text)):
        work.unsure("The request names one order, and a product from another.")
    return orders


def suiting(orders: list[Order], likely: tuple[str, ...]) -> list[Order]:
    return [order for order in orders if order.status in likely] or orders


def best(orders: list[Order], clues: Callable[[str, Order], Sized], text: str) -> list[Order]:
    most = max(len(clues(text, order)) for order in orders)
    return [order for order in orders if len(clues(text, order)) == most]


def find_items(work: Work, order: Order) -> list[Item]:
    for text in work.texts:
        own = text not in work.request.around
        wanted, *excepted = re.split(
            r"(?i)\b(?:except|apart from|other than|(?<=all )but|(?<=everything )but)\b", text
        )
        wanted, keeping = KEPT.sub("", wanted), KEPT.findall(wanted)
        found = named(wanted, order)
        if own and not found and (excepted or spotting.says(EVERYTHING, wanted)):
            kept = named(" ".join(excepted + keeping), order)
            if bool(kept) == bool(excepted + keeping) and len(kept) < len(order.items):
                return [item for item in order.items if item not in kept]
        # "The jacket" is no answer when the order holds two.
        clear = all(len(skus & {item.sku for item in found}) < 2 for skus in spotting.products(wanted))
        together = (own or spotting.says("both", work.request.text)) and spotting.listed_together(wanted)
        if found and clear and (len(found) == 1 or together):
            return found
        # Of several products that the story names, the subject line may single one out.
        titled = [item for item in named(work.request.subject, order) if item in found]
        if (
            len(titled) == 1
            and not spotting.says("both|all|too|also|as well", text)
            and not spotting.listed_together(wanted)
        ):
            return titled
        if found or spotting.says("the other|another|the rest", text):
            break
    options = {item.sku: item.name for item in order.items}
    sku = work.choose("item", options, ask=f"Which item from order {order.id} do you mean?")
    return [item for item in order.items if item.sku == sku]


def units_affected(work: Work, item: Item) -> int:
    options = {str(n): f"{n} of {item.quantity}" for n in range(1, item.quantity + 1)}
    if work.request.answer and work.request.answer.strip(" .") in options:
        return int(work.request.answer.strip(" ."))
    vague = spotting.says(NOT_EVERY_ONE, work.request.context) and not work.request.answer
    if (
        item.quantity > 1
        and not vague
        and (said := next(filter(None, (spotting.count(t, item.quantity) for t in work.texts)), 0))
    ):
        return said
    return int(work.choose("quantity", options, ask=f"How many of the {item.name} are affected?"))


def find_address(work: Work, order: Order) -> str:
    def new_address(text: str) -> str | None:
        found = spotting.addresses(text)
        if len(found) > 1:  # people often give the old one too
            found = [address for address in found if address.split()[:2] != order.address.split()[:2]]
        return found[0] if len(found) == 1 and found[0] != order.address else None

    return work.find(
        "address", new_address, ask="What is the complete new address, with city, state and ZIP code?"
    )


def numbered(text: str, order: Order) -> set[str]:
    return {order.id} & set(spotting.order_numbers(text))


def named(text: str, order: Order) -> list[Item]:
    skus = set[str]().union(*spotting.products(text))
    return [item for item in order.items if item.sku in skus]


def contents(order: Order) -> str:
    return ", ".join(item.name for item in order.items)
