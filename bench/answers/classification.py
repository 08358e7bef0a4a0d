# mypy: allow-subclassing-any
"""Labels for reviews, support messages, news and emails."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, Literal

from pydantic import BaseModel

from . import pools
from .item import Item, Maker

MAX_TOKENS = 160

# Each table gives the phrases that say a label. `_item` fills in their braces.
Phrases = Mapping[Any, Sequence[str]]


class Review(BaseModel):
    reason: str
    sentiment: Literal["positive", "negative", "neutral"]
    would_recommend: bool | None = None


SENTIMENTS: Phrases = {
    "positive": [
        "I love this {product}. It works perfectly.",
        "The {product} from {company} is the best I have owned.",
        "After {number} weeks I am still delighted with my {product}.",
        "Great {product}, and excellent value for ${price}.",
    ],
    "negative": [
        "The {product} broke after {number} days. Terrible.",
        "What a waste of ${price}. This {product} is useless.",
        "I am very disappointed with the {product} from {company}.",
        "Awful {product}: flimsy, noisy and slow.",
    ],
    "neutral": [
        "The {product} is okay, neither good nor bad.",
        "An average {product}. It does what the box says and no more.",
        "I have had the {product} for {number} days and have no strong opinion.",
    ],
}
RECOMMENDATIONS: Phrases = {
    True: ["I would recommend it to anyone.", "Highly recommended.", "You should buy one."],
    False: ["I would not recommend it.", "Do not buy it.", "I cannot recommend it."],
    None: [""],
}


class Routing(BaseModel):
    department: Literal["billing", "shipping", "technical", "account", "sales"]
    is_urgent: bool


DEPARTMENTS: Phrases = {
    "billing": [
        "I was charged ${price} twice this month.",
        "My last invoice shows a fee of ${price} that I do not recognise.",
        "Please refund the ${price} that you overcharged my card.",
    ],
    "shipping": [
        "My parcel has been stuck in {city} for {number} days.",
        "The courier took my {product} to the wrong address.",
        "When will my {product} be delivered? The tracking page shows nothing.",
    ],
    "technical": [
        "The app crashes whenever I open the camera.",
        "Since the firmware update my {product} shows error {number}.",
        "Your API has returned server errors for {number} hours.",
    ],
    "account": [
        "I need to change the username on my profile.",
        "Please close my account and delete my data.",
        "I want to add {person} as a second owner of my account.",
    ],
    "sales": [
        "Could you give {company} a quote for {number} licences?",
        "We are thinking of buying your enterprise plan and would like a demo.",
        "Do you offer a discount if we buy {number} units?",
    ],
}
URGENCIES: Phrases = {
    True: ["This is urgent!", "I need an answer immediately.", "Please hurry, it cannot wait."],
    False: ["There is no rush.", "Next week is fine.", "Reply whenever you have time."],
}


class Article(BaseModel):
    summary: str
    topic: Literal["sports", "business", "politics", "science", "entertainment"]
    city: str | None = None


TOPICS: Phrases = {
    "sports": [
        "{person} scored twice in the second half to win the cup final.",
        "{person} won the marathon by {number} seconds.",
        "The basketball team has lost {number} games in a row under coach {person}.",
    ],
    "business": [
        "Shares in {company} rose {number}% after strong quarterly profits.",
        "{company} has agreed to buy its main rival for ${number} million.",
        "{company} will close {number} stores as sales fall.",
    ],
    "politics": [
        "Senator {person} will run for president in the next election.",
        "Parliament passed the voting bill by a majority of {number}.",
        "Minister {person} resigned after the coalition split.",
    ],
    "science": [
        "Astronomers have found {number} planets around a nearby star.",
        "A study led by Dr {person} shows how bacteria repair their DNA.",
        "Physicists have measured the mass of a rare particle.",
    ],
    "entertainment": [
        "{person} will star in a new comedy film next summer.",
        "The singer {person} announced an album and a tour of {number} concerts.",
        "The hit TV drama returns with {number} new episodes.",
    ],
}


class Triage(BaseModel):
    category: Literal["spam", "meeting", "newsletter", "receipt", "personal"]
    reason: str
    has_attachment: bool


CATEGORIES: Phrases = {
    "spam": [
        "Congratulations!!! You have won ${number} million. Click here to claim your prize.",
        "Get rich in {number} days with this one secret trick. Act now!",
        "You were selected for a FREE {product}. Just send us your bank details.",
    ],
    "meeting": [
        "Can we meet on Tuesday in room {number} to review the budget?",
        "{person} has invited you to the weekly team call.",
        "Our meeting with {company} has moved to Friday morning.",
    ],
    "newsletter": [
        "Welcome to issue {number} of the {company} monthly digest. Unsubscribe at any time.",
        "This week's top stories from {city}, for our subscribers.",
    ],
    "receipt": [
        "Thank you for your purchase. We received ${price} for one {product}.",
        "Your payment of ${price} to {company} was successful.",
    ],
    "personal": [
        "Happy birthday! We all miss you here in {city}. Love, Mum",
        "It was lovely to see you and the kids. Say hello to {person} for me!",
    ],
}
ATTACHMENTS: Phrases = {
    True: ["See the attached file.", "A PDF is attached.", "I have attached a picture."],
    False: [""],
}


def _pick(rng: Random, table: Phrases, *labels: object) -> tuple[Any, str]:
    """One of the labels, by default any in the table, and a phrase that says it."""
    label = rng.choice(labels or list(table))
    return label, rng.choice(table[label])


def _item(rng: Random, aim: str, phrases: list[str], answer: BaseModel) -> Item:
    source = " ".join(filter(None, phrases)).format(
        city=rng.choice(pools.CITIES),
        company=pools.company(rng),
        number=rng.randint(3, 40),
        person=pools.person(rng),
        price=f"{pools.price(rng, 300):.2f}",
        product=rng.choice(pools.PRODUCTS),
    )
    instructions = [
        f"Classify {aim}. Answer in JSON.",
        f"Return a JSON object that classifies {aim}.",
        f"Your job is to label {aim}. Reply with JSON only.",
    ]
    return Item(source, answer, MAX_TOKENS, rng.choice(instructions))


def review(rng: Random) -> Item:
    sentiment, opinion = _pick(rng, SENTIMENTS)
    verdict = {"positive": True, "negative": False}.get(sentiment)
    recommends, advice = _pick(rng, RECOMMENDATIONS, verdict, None)
    answer = Review(reason="", sentiment=sentiment, would_recommend=recommends)
    aim = "this review by its tone and, if it says, by whether the writer recommends the product"
    return _item(rng, aim, [opinion, advice], answer)


def routing(rng: Random) -> Item:
    department, request = _pick(rng, DEPARTMENTS)
    is_urgent, haste = _pick(rng, URGENCIES)
    greeting = rng.choice(["", "Hello,", "Hi, this is {person}."])
    aim = "this customer message by the team that should handle it and whether it is urgent"
    answer = Routing(department=department, is_urgent=is_urgent)
    return _item(rng, aim, [greeting, request, haste], answer)


def article(rng: Random) -> Item:
    topic, story = _pick(rng, TOPICS)
    city = pools.maybe(rng, rng.choice(pools.CITIES))
    dateline = pools.mention(rng.choice(["{} -", "Our reporter in {} writes:"]), city)
    aim = "this news item by its subject and, if it names one, by the place"
    return _item(rng, aim, [dateline, story], Article(summary="", topic=topic, city=city))


def triage(rng: Random) -> Item:
    category, body = _pick(rng, CATEGORIES)
    has_attachment, note = _pick(rng, ATTACHMENTS)
    answer = Triage(category=category, reason="", has_attachment=has_attachment)
    return _item(rng, "this email by its kind and whether a file is attached", [body, note], answer)


MAKERS: list[Maker] = [review, routing, article, triage]
