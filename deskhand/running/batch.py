"""Many mails at once, with the results of one after another. Embedding and model calls then overlap."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait

from core.message import Message
from deskhand.reading.records import TurnRecord
from deskhand.running.intake import Intake

AT_ONCE = 3


def work_in_order(
    mails: Iterable[tuple[str, bytes]], intake: Intake, work: Callable[[int, str], TurnRecord], threads: int
) -> Iterator[TurnRecord]:
    """`work` takes an entry and its source. Records come in the order of the mails."""
    in_hand: deque[Future[TurnRecord]] = deque()
    senders: deque[str] = deque(maxlen=2 * threads)

    def wait_for_earlier(message: Message) -> None:
        """What may bear on a mail in hand goes on its ticket only once that one has come to rest."""
        if message.references or message.kind == "bounce" or message.sender in senders:
            wait(in_hand)
        senders.append(message.sender)

    with ThreadPoolExecutor(threads, thread_name_prefix="ticket") as pool:
        for source, raw in mails:
            in_hand.append(pool.submit(work, intake.take_mail(raw, source, wait_for_earlier), source))
            while in_hand and (in_hand[0].done() or len(in_hand) == 2 * threads):
                yield in_hand.popleft().result()
        while in_hand:
            yield in_hand.popleft().result()
