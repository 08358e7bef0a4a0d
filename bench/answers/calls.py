# mypy: allow-subclassing-any
"""Requests to three assistants, each of which is answered by one call of one of its tools."""

import datetime
import re
from functools import cache
from random import Random
from typing import Literal, get_args

from pydantic import BaseModel

from . import pools
from .item import Item, Json, Maker
from .pools import maybe, mention

MAX_TOKENS = 128

Cabin = Literal["economy", "business", "first"]
Currency = Literal["USD", "EUR", "GBP", "JPY", "CAD"]
Priority = Literal["low", "normal", "high"]

MEETINGS = pools.options(
    "Budget review, Design sync, Sprint planning, Team lunch, Client demo, Hiring debrief"
)
CHORES = pools.options(
    "renew the domain, order toner, update the roadmap, file the expenses, back up the laptop"
)
REMARKS = pools.options(
    "I am running late, the report is ready, the call has moved to Friday, the keys are on my desk"
)


class GetWeather(BaseModel):
    """Get the current weather in a city."""

    city: str


class ComputeSum(BaseModel):
    """Add two numbers."""

    a: float
    b: float


class SearchFlights(BaseModel):
    """Search for flights between two cities."""

    origin: str
    destination: str
    date: datetime.date
    passengers: int | None = None
    cabin: Cabin | None = None


class BookHotel(BaseModel):
    """Book a hotel room."""

    city: str
    nights: int
    guest_name: str | None = None
    max_price: float | None = None


class ConvertCurrency(BaseModel):
    """Convert money from one currency to another."""

    amount: float
    from_currency: Currency
    to_currency: Currency


class ScheduleMeeting(BaseModel):
    """Put a meeting in the calendar."""

    title: str
    date: datetime.date
    duration_minutes: int | None = None
    attendee: str | None = None


class SendMessage(BaseModel):
    """Send a message to a colleague."""

    recipient: str
    text: str
    urgent: bool | None = None


class CreateTask(BaseModel):
    """Add a task to the to-do list."""

    title: str
    assignee: str | None = None
    priority: Priority | None = None


class SearchProducts(BaseModel):
    """Search the shop's catalogue."""

    query: str
    brand: str | None = None
    max_price: float | None = None


class TrackOrder(BaseModel):
    """Find out where an order is."""

    order_id: str
    email: str | None = None


class RefundOrder(BaseModel):
    """Refund all or part of an order."""

    order_id: str
    amount: float
    customer_name: str | None = None


TOOL_SETS = (
    (SearchFlights, BookHotel, ConvertCurrency),
    (ScheduleMeeting, SendMessage, CreateTask),
    (SearchProducts, TrackOrder, RefundOrder),
)
# Every assistant also has these tools. Prompts show the format with them, and no item needs them.
EXAMPLES = {
    "What is the weather like in Rome?": GetWeather(city="Rome"),
    "What is 17 plus 4.5?": ComputeSum(a=17, b=4.5),
}


def tool_name(model: type[BaseModel]) -> str:
    return re.sub(r"\B([A-Z])", r"_\1", model.__name__).lower()


@cache
def _tool(model: type[BaseModel]) -> Json:
    schema = model.model_json_schema()
    description = schema.pop("description")
    function = {"name": tool_name(model), "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def _item(rng: Random, requests: list[str], call: BaseModel) -> Item:
    tool_set = next(models for models in TOOL_SETS if type(call) in models)
    tools = [_tool(model) for model in (*map(type, EXAMPLES.values()), *tool_set)]
    return Item(rng.choice(requests), call, MAX_TOKENS, tools=tools)


def search_flights(rng: Random) -> Item:
    origin, destination = rng.sample(pools.CITIES, 2)
    it = SearchFlights(
        origin=origin,
        destination=destination,
        date=pools.day(rng),
        passengers=maybe(rng, rng.randint(2, 6)),
        cabin=maybe(rng, rng.choice(get_args(Cabin))),
    )
    day, cabin = pools.written(rng, it.date), mention(" in {} class", it.cabin)
    party = mention(" for {} passengers", it.passengers)
    requests = [
        f"Find flights from {origin} to {destination} on {day}{party}{cabin}.",
        f"I need to fly to {destination} from {origin}{cabin}. Search for seats{party} on {day}.",
        f"Are there any flights{party} on {day}{cabin}? We leave {origin} for {destination}.",
    ]
    return _item(rng, requests, it)


def book_hotel(rng: Random) -> Item:
    it = BookHotel(
        city=rng.choice(pools.CITIES),
        nights=rng.randint(2, 9),
        guest_name=maybe(rng, pools.person(rng)),
        max_price=maybe(rng, rng.randrange(80, 400, 5)),
    )
    guest, limit = mention(" for {}", it.guest_name), mention(" for at most ${:g}", it.max_price)
    requests = [
        f"Book a hotel in {it.city}{guest}, {it.nights} nights{limit}.",
        f"I need {it.nights} nights at a hotel in {it.city}{limit}. Please book it{guest}.",
        f"Can you reserve a room{guest}? The stay is {it.nights} nights in {it.city}{limit}.",
    ]
    return _item(rng, requests, it)


def convert_currency(rng: Random) -> Item:
    old, new = rng.sample(get_args(Currency), 2)
    it = ConvertCurrency(amount=pools.price(rng, 900), from_currency=old, to_currency=new)
    requests = [
        f"Convert {it.amount:.2f} {old} to {new}.",
        f"How much is {it.amount:.2f} {old} in {new}?",
        f"How many {new} do I get if I exchange {it.amount:.2f} {old}?",
    ]
    return _item(rng, requests, it)


def schedule_meeting(rng: Random) -> Item:
    it = ScheduleMeeting(
        title=rng.choice(MEETINGS),
        date=pools.day(rng),
        duration_minutes=maybe(rng, rng.choice([15, 20, 30, 45, 90])),
        attendee=maybe(rng, pools.person(rng)),
    )
    day, guest = pools.written(rng, it.date), mention(" with {}", it.attendee)
    length = mention(" for {} minutes", it.duration_minutes)
    requests = [
        f'Schedule a meeting called "{it.title}" on {day}{guest}{length}.',
        f"Put {it.title}{guest} in my calendar{length} on {day}.",
        f"On {day} I want a meeting{length}{guest}. Call it {it.title}.",
    ]
    return _item(rng, requests, it)


def send_message(rng: Random) -> Item:
    it = SendMessage(recipient=pools.person(rng), text=rng.choice(REMARKS), urgent=maybe(rng, True))
    haste = mention(" Mark it as urgent.", it.urgent)
    requests = [
        f'Send {it.recipient} the message "{it.text}".{haste}',
        f"Message {it.recipient}: {it.text}.{haste}",
        f'Please send "{it.text}" to {it.recipient}.{haste}',
    ]
    return _item(rng, requests, it)


def create_task(rng: Random) -> Item:
    it = CreateTask(
        title=rng.choice(CHORES),
        assignee=maybe(rng, pools.person(rng)),
        priority=maybe(rng, rng.choice(get_args(Priority))),
    )
    owner, rank = mention(" for {}", it.assignee), mention(" with {} priority", it.priority)
    requests = [
        f"Create a task{owner}{rank}: {it.title}.",
        f'Add "{it.title}" to the to-do list{rank}{owner}.',
        f"Make a new task to {it.title}{rank}." + mention(" Assign it to {}.", it.assignee),
    ]
    return _item(rng, requests, it)


def search_products(rng: Random) -> Item:
    it = SearchProducts(
        query=rng.choice(pools.PRODUCTS),
        brand=maybe(rng, rng.choice(pools.BRANDS)),
        max_price=maybe(rng, pools.price(rng, 300)),
    )
    brand, limit = mention(" made by {}", it.brand), mention(" under ${:.2f}", it.max_price)
    requests = [
        f"Search for a new {it.query}{brand}{limit}.",
        f"Do you sell any {it.query}{limit}{brand}?",
        f'Show me products{limit} that match "{it.query}"{brand}.',
    ]
    return _item(rng, requests, it)


def track_order(rng: Random) -> Item:
    address = pools.email(rng, pools.person(rng))
    it = TrackOrder(order_id=pools.code(rng, "ORD", "A", "WEB"), email=maybe(rng, address))
    sender = mention(" My email is {}.", it.email)
    requests = [
        f"Where is my order {it.order_id}?{sender}",
        f"Track order {it.order_id}{mention(', placed by {}', it.email)}.",
        f"My parcel has not arrived.{sender} The order number is {it.order_id}.",
    ]
    return _item(rng, requests, it)


def refund_order(rng: Random) -> Item:
    it = RefundOrder(
        order_id=pools.code(rng, "ORD", "A", "WEB"),
        amount=pools.price(rng, 600),
        customer_name=maybe(rng, pools.person(rng)),
    )
    payee = mention(" to {}", it.customer_name)
    requests = [
        f"Refund ${it.amount:.2f}{payee} for order {it.order_id}.",
        f"Order {it.order_id} arrived damaged. Please give ${it.amount:.2f} back{payee}.",
        f"Issue a refund{payee} on order {it.order_id}. The amount is ${it.amount:.2f}.",
    ]
    return _item(rng, requests, it)


MAKERS: list[Maker] = [
    search_flights,
    schedule_meeting,
    search_products,
    book_hotel,
    send_message,
    track_order,
    convert_currency,
    create_task,
    refund_order,
]
