"""Many mails at once, with the results of one after another. Embedding and model calls then overlap."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from deskhand.reading.records import TurnRecord
from deskhand.running.intake import Intake
from mail import mime

AT_ONCE = 3


def work_in_order(
    mails: Iterable[tuple[str, bytes]], intake: Intake, work: Callable[[int, str], TurnRecord], threads: int
) -> Iterator[TurnRecord]:
    """`work` takes an entry and its source. Records come in the order of the mails."""
    in_hand: deque[Future[TurnRecord]] = deque()
    senders: deque[str] = deque(maxlen=2 * threads)
    with ThreadPoolExecutor(threads, thread_name_prefix="ticket") as pool:
        for source, raw in mails:
            head = mime.split(raw)[0]
            sender = next((address for _, address in mime.addresses(head, "From")), "")
            if sender in senders or "In-Reply-To" in head or "References" in head:
                wait(in_hand)  # it may bear on one of them
            senders.append(sender)
            in_hand.append(pool.submit(work, intake.take_mail(raw, source), source))
            while in_hand and (in_hand[0].done() or len(in_hand) == 2 * threads):
                yield in_hand.popleft().result()
        while in_hand:
            yield in_hand.popleft().result()
