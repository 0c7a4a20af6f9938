"""Feedback items, and their aggregation into a personalised update (NECTAR's third step)."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from statistics import median
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from doings.core.errors import InputError
from doings.home.settings.sharing import Age
from doings.home.vocabulary import shipped

MOST_TYPES = 400
MOST_ITEMS = 4000
MOST_WORDS = 5000  # of each kind
MOST_ANSWERS = 10  # in one item
MANY_RESIDENTS = 3
TYPES_OVER_MEDIAN = 1.5  # a home that gives more event types than this, against the median home, is scaled down
RESIDENT_WEIGHT = 0.4  # the share of similarity that is lost where the residents differ in every trait

Word = Annotated[str, Field(pattern=r"^\w+$", max_length=64)]
TypeName = Annotated[str, Field(pattern=r"^(use|near):\w*:\w*$", max_length=134, examples=["use:kitchen:stove"])]
Share = Annotated[float, Field(ge=0, le=1)]
Outline = tuple[Collection[str], Sequence[object]]
"""A profile as plain data, of which thousands can be read quickly: its event types, and its residents' traits."""
Key = TypeVar("Key")


class Payload(BaseModel):
    """What passes between a home and a hub. Other fields are refused, so it can hold no time or free text."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Words(Payload):
    """The shared vocabulary: all that a home may say."""

    rooms: frozenset[Word] = Field(frozenset(), max_length=MOST_WORDS)
    objects: frozenset[Word] = Field(frozenset(), max_length=MOST_WORDS)
    activities: frozenset[Word] = Field(frozenset(), max_length=MOST_WORDS)

    @classmethod
    def of(cls, listed: Iterable[tuple[str, str]]) -> Self:
        """From pairs such as ('rooms', 'sauna')."""
        kinds = defaultdict(set)
        for kind, word in listed:
            kinds[kind].add(word)
        try:
            return cls.model_validate(kinds)
        except ValidationError as error:
            cause = f"over the limit of {MOST_WORDS} words of a kind"
            if isinstance(word := error.errors()[0]["input"], str):
                cause = f"'{word}' cannot be a shared word: use up to 64 letters, digits and underscores"
            raise InputError(cause) from error

    @classmethod
    @cache
    def builtin(cls) -> Self:
        things = shipped()["things"]
        kinds = [(f"{root}s", term) for term in things for root in {"room", "object"} & {*things[term].get("is_a", ())}]
        return cls.of([*kinds, *(("activities", name) for name in shipped()["activities"])])

    def __or__(self, other: Self) -> Self:
        return type(self)(**{kind: words | getattr(other, kind) for kind, words in self})

    def __sub__(self, other: Self) -> Self:
        return type(self)(**{kind: words - getattr(other, kind) for kind, words in self})

    def listed(self) -> list[tuple[str, str]]:
        """The pairs that `of` takes."""
        return [(kind, word) for kind, words in self for word in sorted(words)]


class Profile(Payload):
    """What homes are compared by."""

    event_types: tuple[TypeName, ...] = Field(max_length=MOST_TYPES)
    residents: int = Field(1, ge=1, le=MANY_RESIDENTS, description=f"{MANY_RESIDENTS} stands for that many or more.")
    pets: bool = False
    age: Age | None = None
    out_by_day: bool | None = None

    def outline(self) -> Outline:
        return frozenset(self.event_types), (self.residents, self.pets, self.age, self.out_by_day)


class Feedback(Payload):
    """All that one home shares."""

    version: Literal[1] = 1
    profile: Profile
    items: dict[TypeName, dict[Word, Annotated[int, Field(ge=1, le=MOST_ANSWERS)]]] = Field(
        description="By event type and activity, how many answers tied the two.",
        examples=[{"use:kitchen:stove": {"cooking": 3}}],
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if sum(map(len, self.items.values())) > MOST_ITEMS:
            raise ValueError(f"over the limit of {MOST_ITEMS} items")
        if unlisted := self.items.keys() - self.profile.event_types:
            raise ValueError(f"{min(unlisted)} is not among the profile's event types")
        return self

    def words(self) -> Words:
        """Every word that it uses."""
        types = self.profile.event_types
        things = [pair for name in types for pair in zip(("rooms", "objects"), name.split(":")[1:], strict=True)]
        activities = [("activities", name) for row in self.items.values() for name in row]
        return Words.of(pair for pair in (*things, *activities) if pair[1])


class Advice(Payload):
    """One item of an update."""

    event_type: TypeName
    activity: Word
    support: float = Field(ge=0, description="The other homes' answers, capped, each times that home's similarity.")
    predictiveness: Share = Field(description="This item's share of the support for its event type.")
    similarity: Share = Field(description="The median over the homes that gave the item.")


class Update(Payload):
    """The reliable feedback of similar homes."""

    version: Literal[1] = 1
    items: tuple[Advice, ...] = Field((), max_length=MOST_ITEMS)


class Policy(Payload):
    """What counts as reliable."""

    support: float = Field(1.0, ge=0)
    """The least support of an item."""
    homes: int = Field(3, ge=2)
    """The fewest different homes behind an item."""
    quorum: float = Field(0.15, ge=0, le=1)
    """The least share of the homes heard with its event type, so that a few cannot make up an item in a large hub."""
    cap: float = Field(1.0, gt=0)
    """The most answers that one home counts for, on one event type."""
    neighbours: int = Field(200, ge=2)
    """Only so many homes are heard, the most similar."""

    @classmethod
    def of(cls, **given: float | None) -> Self:
        """The policy with these settings. One that is None keeps its default."""
        try:
            return cls.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]}: {fault['msg'].lower()}") from error


def similarity(one: Outline, other: Outline) -> float:
    """The Jaccard index of two homes' event types, less for each trait in which they are known to differ."""
    types, traits = one
    other_types, other_traits = other
    shared = len(frozenset(types).intersection(other_types))
    unlike = sum(pair[0] != pair[1] and None not in pair for pair in zip(traits, other_traits, strict=True))
    return shared / (len(types) + len(other_types) - shared or 1) * (1 - RESIDENT_WEIGHT * unlike / len(traits))


def nearest(own: Outline, others: Iterable[tuple[Key, Outline]], policy: Policy) -> list[Key]:
    """The keys of the homes to hear. Of equally similar ones, the first are taken."""
    return [key for key, _ in heapq.nlargest(policy.neighbours, others, key=lambda other: similarity(own, other[1]))]


def personalise(profile: Profile, others: Sequence[Feedback], policy: Policy) -> Update:
    """The update for a home of this profile, from the other homes' feedback."""
    own = profile.outline()
    heard = nearest(own, ((home, home.profile.outline()) for home in others if home.items), policy)
    most_types = TYPES_OVER_MEDIAN * median([len(home.items) for home in heard] or [1])
    votes: dict[str, dict[str, list[_Vote]]] = {name: defaultdict(list) for name in sorted(profile.event_types)}
    electorate: defaultdict[str, float] = defaultdict(float)
    for home in heard:
        alike = similarity(own, home.profile.outline())
        weight = min(1.0, most_types / len(home.items))
        for name in set(home.profile.event_types):
            electorate[name] += weight
        for name in votes.keys() & home.items:
            capped = policy.cap / max(policy.cap, sum(home.items[name].values()))
            for activity, count in home.items[name].items():
                votes[name][activity].append(_Vote(count * capped * weight * alike, alike, weight))
    items = [item for name in votes for item in _reliable(name, votes[name], electorate[name], policy)]
    return Update(items=tuple(items[:MOST_ITEMS]))


class _Vote(NamedTuple):
    """One home's part in one item. Its `weight` is 1, or less if the home gives very many event types."""

    support: float
    similarity: float
    weight: float


def _reliable(name: str, votes: Mapping[str, list[_Vote]], electorate: float, policy: Policy) -> list[Advice]:
    """The items of one event type that pass the policy. `electorate` is the weight of the homes that have the type.

    Figures are rounded, so that they say little of any one home.
    """
    kept = {
        activity: support
        for activity, each in sorted(votes.items())
        if len(each) >= policy.homes
        and sum(vote.weight for vote in each) >= policy.quorum * electorate
        and (support := sum(vote.support for vote in each)) >= policy.support
    }
    return [
        Advice(
            event_type=name,
            activity=activity,
            support=round(support, 1),
            predictiveness=round(support / sum(kept.values()), 2),
            similarity=round(median(vote.similarity for vote in votes[activity]), 2),
        )
        for activity, support in kept.items()
    ]
