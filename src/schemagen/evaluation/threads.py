"""Ask several questions at a time."""

import queue
import threading
from collections.abc import Iterator, Sequence

from schemagen.evaluation.report import CaseResult
from schemagen.evaluation.run import Question
from schemagen.evaluation.services import Service

Answered = tuple[Question, CaseResult]


def ask_all(questions: Sequence[Question], service: Service, *, jobs: int) -> Iterator[Answered]:
    """Each question with its result, as they finish. After Ctrl-C, those already there, and then the interrupt."""
    waiting: queue.SimpleQueue[Question] = queue.SimpleQueue()
    finished: queue.SimpleQueue[Answered | Exception] = queue.SimpleQueue()
    stopped = threading.Event()
    for question in questions:
        waiting.put(question)
    try:
        for _ in range(min(jobs, len(questions))):
            # A pool's threads would keep the process alive after Ctrl-C, until their requests end.
            threading.Thread(target=_work, args=(waiting, finished, stopped, service), daemon=True).start()
        for _ in questions:
            yield _next_finished(finished)
    except KeyboardInterrupt:
        stopped.set()
        while not finished.empty():
            yield _next_finished(finished)
        raise
    finally:
        stopped.set()


def _work(
    waiting: "queue.SimpleQueue[Question]",
    finished: "queue.SimpleQueue[Answered | Exception]",
    stopped: threading.Event,
    service: Service,
) -> None:
    while not stopped.is_set():
        try:
            question = waiting.get_nowait()
        except queue.Empty:
            return
        try:
            finished.put((question, question.ask(service)))
        except Exception as error:
            finished.put(error)


def _next_finished(finished: "queue.SimpleQueue[Answered | Exception]") -> Answered:
    item = finished.get()
    if isinstance(item, Exception):
        raise item
    return item
