"""What a sentence can do. Each label names the files of its examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Role = Literal["user", "assistant"]
# There is a classifier for the sentences of each role, and one for whole prompts.
Judged = Role | Literal["prompt"]


class Label(StrEnum):
    PROJECT_RULE = "rule-project"
    USER_RULE = "rule-user"
    PROJECT_FACT = "fact-project"
    USER_FACT = "fact-user"
    DECISION = "decision"
    ACCOUNT = "account"
    PROBLEM = "problem"
    REQUEST = "request"
    QUESTION = "question"
    ACCEPTANCE = "reaction-accept"
    REJECTION = "reaction-reject"
    CHATTER = "chatter"
    REMARK = "remark"
    HYPOTHETICAL = "hypothetical"
    ROLE_PLAY = "role-play"
    HANDOVER = "handover"
    FORGET = "forget"
    PASTED = "pasted"

    OUTCOME = "outcome"
    ROUTINE = "routine"
    GUESS = "guess"
    ADVICE = "advice"
    PROPOSAL = "proposal"
    INQUIRY = "inquiry"
    OFFER = "offer"
    NARRATION = "narration"
    ECHO = "echo"

    WANTS_HISTORY = "wants-history"  # what was said, done or decided, or how things are here
    WANTS_ADVICE = "wants-advice"  # on the user's own life or work
    WANTS_WORK = "wants-work"
    WANTS_KNOWLEDGE = "wants-knowledge"  # which has nothing to do with this user or project


ASSISTANT_LABELS = (
    Label.OUTCOME,
    Label.ROUTINE,
    Label.GUESS,
    Label.ADVICE,
    Label.PROPOSAL,
    Label.INQUIRY,
    Label.OFFER,
    Label.NARRATION,
    Label.ECHO,
)
PROMPT_LABELS = (Label.WANTS_HISTORY, Label.WANTS_ADVICE, Label.WANTS_WORK, Label.WANTS_KNOWLEDGE)
USER_LABELS = tuple(label for label in Label if label not in ASSISTANT_LABELS + PROMPT_LABELS)
LABELS_OF: Mapping[Role, tuple[Label, ...]] = {"user": USER_LABELS, "assistant": ASSISTANT_LABELS}

RULES = (Label.PROJECT_RULE, Label.USER_RULE)
FACTS = (Label.PROJECT_FACT, Label.USER_FACT, Label.DECISION)
LASTING = (*RULES, *FACTS)
INFORMATIVE = (*LASTING, Label.ACCOUNT)
USER_WIDE = (Label.USER_RULE, Label.USER_FACT)
TASKS = (Label.REQUEST, Label.QUESTION, Label.PROBLEM, Label.HANDOVER)
SMALL_TALK = (Label.ACCEPTANCE, Label.REJECTION, Label.CHATTER, Label.REMARK)
PASSING = (*TASKS, *SMALL_TALK)


@dataclass(frozen=True)
class Chances:
    """The probability of each label for one sentence. They sum to 1."""

    by_label: Mapping[Label, float]

    def of(self, *labels: Label) -> float:
        """The probability that it is any of these."""
        return sum(self.by_label.get(label, 0.0) for label in labels)

    @property
    def likeliest(self) -> Label:
        return max(self.by_label, key=self.of)

    def blended(self, other: "Chances", share: float) -> "Chances":
        """The weighted geometric mean, in which `other` has `share` of the say."""
        odds = {label: own ** (1 - share) * other.of(label) ** share for label, own in self.by_label.items()}
        total = sum(odds.values())
        return Chances({label: value / total for label, value in odds.items()})
