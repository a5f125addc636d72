"""One refusal that lists all that a table leaves open, with a command that is known to succeed.

The reader stops at its first question. So the import is rehearsed with a likely answer to it, which brings up the
next question, until it goes through.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from tempcast.core import clock
from tempcast.core.answers import Answers
from tempcast.core.errors import TempcastError, UsageError
from tempcast.results.imported import Imported
from tempcast.sources.table.questions import Question, WhichZone
from tempcast.sources.table.understood import IN_REPEATED_HOUR, IN_THE_FUTURE
from tempcast.sources.table.zones import winter_offset

_MOST_REHEARSALS = 20


class NoPlace(UsageError):
    """A new site's coordinates were neither typed nor found in the files."""


@dataclass(frozen=True)
class _Outcome:
    answers: Answers
    questions: Sequence[Question]
    result: Imported | TempcastError

    @property
    def succeeds(self) -> bool:
        return isinstance(self.result, Imported | NoPlace)

    @property
    def loses_rows(self) -> bool:
        tables = self.result.tables if isinstance(self.result, Imported) else ()
        return any({IN_THE_FUTURE, IN_REPEATED_HOUR} & understood.dropped.keys() for _, understood in tables)


@dataclass
class Advice:
    rehearse: Callable[[Answers], Imported]
    command: Callable[[Answers], str]
    site_zone: str
    tried: list[Answers] = field(default_factory=list)

    def refusal(self, typed: Answers, question: Question) -> TempcastError:
        met = []
        for outcome in self._outcomes(typed, [question]):
            met.append(outcome)
            if outcome.succeeds and not outcome.loses_rows:
                break
        best = max(met, key=lambda outcome: (outcome.succeeds, not outcome.loses_rows))
        causes = [*_distinct(best.questions), *([best.result] if isinstance(best.result, TempcastError) else [])]
        lines = list(dict.fromkeys(map(str, causes)))
        if best.succeeds:
            place = " --lat LAT --lon LON" * isinstance(best.result, NoPlace)
            lines += ["This command imports it. What it adds are guesses, so check them first:"]
            lines += [f"  {self.command(best.answers)}{place}"]
        # A header is the file's text, and must not steer the terminal.
        return TempcastError("\n".join("".join(filter(str.isprintable, line)) for line in lines))

    def _outcomes(self, answers: Answers, questions: Sequence[Question]) -> Iterator[_Outcome]:
        """Where each way of answering the last of these questions leads, the likeliest first."""
        self.tried.append(answers)
        for choice in self._choices(questions[-1]):
            # Unlike a remembered unit, a typed one is meant for whichever column is chosen.
            guess = replace(answers | choice, units={**answers.units, **choice.units})
            if guess in self.tried or len(self.tried) > _MOST_REHEARSALS:
                continue
            try:
                result: Imported | TempcastError = self.rehearse(guess)
            except TempcastError as error:
                result = error
            if isinstance(result, Question):
                yield from self._outcomes(guess, [*questions, result])
            else:
                self.tried.append(guess)
                yield _Outcome(guess, questions, result)
        yield _Outcome(answers, questions[:-1], questions[-1])

    def _choices(self, question: Question) -> Sequence[Answers]:
        if not isinstance(question, WhichZone):
            return question.choices
        fixed = winter_offset(clock.parse_zone(self.site_zone), clock.to_datetime(clock.current_hour()).year)
        return [Answers(tz=zone) for zone in (self.site_zone, fixed, "UTC")]


def _distinct(questions: Sequence[Question]) -> Iterator[Question]:
    """Leave out the questions that only a wrong guess at an earlier one brought up."""
    asked: set[str] = set()
    for question in questions:
        choice = question.choices[0] if question.choices else Answers(tz="UTC")
        options = {name for name, value in vars(choice).items() if value and isinstance(value, str)}
        options |= set(chain((f"column {role}" for role in choice.columns), (f"unit {role}" for role in choice.units)))
        if not options <= asked:
            yield question
        asked |= options
