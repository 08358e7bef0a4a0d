# mypy: allow-subclassing-any
"""Records to be read out of tickets, invoices, bookings, notes and job adverts."""

from datetime import date
from random import Random
from typing import Literal, get_args

from pydantic import BaseModel

from . import pools
from .item import Item, Maker
from .pools import maybe, mention

MAX_TOKENS = 256

Priority = Literal["low", "medium", "high", "urgent"]
Currency = Literal["USD", "EUR", "GBP"]
Room = Literal["single", "double", "suite"]
Employment = Literal["full-time", "part-time", "contract"]

FAULTS = pools.options(
    "stopped working after two days, arrived with a cracked case, makes a loud rattling noise, "
    "is missing a part, smells of burnt plastic, is not the model that was ordered"
)
GOODS = pools.options(
    "printer paper, toner cartridge, HDMI cable, desk fan, whiteboard, stapler, safety gloves, "
    "packing tape, monitor stand, label maker, first aid kit, extension cord"
)
ROLES = pools.options(
    "Data Analyst, Backend Engineer, Product Manager, Account Executive, Office Manager, "
    "QA Tester, Technical Writer, Marketing Director, Support Specialist"
)
SKILLS = pools.options("Python, SQL, Excel, Java, Figma, Salesforce, Linux, Tableau, Docker, Jira")


class Ticket(BaseModel):
    summary: str
    customer_name: str
    email: str | None = None
    order_id: str
    product: str
    priority: Priority
    refund_amount: float | None = None


class LineItem(BaseModel):
    description: str
    quantity: int
    unit_price: float


class Invoice(BaseModel):
    invoice_number: str
    vendor: str
    due_date: date | None = None
    currency: Currency
    items: list[LineItem]
    total: float


class Booking(BaseModel):
    guest_name: str
    hotel: str
    city: str
    check_in: date
    nights: int
    room_type: Room
    total_price: float
    confirmation_code: str | None = None


class Contact(BaseModel):
    name: str
    job_title: str | None = None
    company: str
    email: str
    phone: str | None = None
    city: str | None = None


class JobPosting(BaseModel):
    summary: str
    title: str
    company: str
    location: str
    employment_type: Employment
    skills: list[str]
    salary: int | None = None


def _item(rng: Random, subject: str, sources: list[str], answer: BaseModel) -> Item:
    instructions = [
        f"Extract the details of this {subject} as JSON.",
        f"Read the {subject} below and return its information as a JSON object.",
        f"Convert the following {subject} to JSON.",
    ]
    return Item(rng.choice(sources), answer, MAX_TOKENS, rng.choice(instructions))


def ticket(rng: Random) -> Item:
    name, fault = pools.person(rng), rng.choice(FAULTS)
    it = Ticket(
        summary="",
        customer_name=name,
        email=maybe(rng, pools.email(rng, name)),
        order_id=pools.code(rng, "ORD", "A", "WEB"),
        product=rng.choice(pools.PRODUCTS),
        priority=rng.choice(get_args(Priority)),
        refund_amount=maybe(rng, pools.price(rng, 600)),
    )
    sources = [
        f"Hi, this is {name}. The {it.product} from order {it.order_id} {fault}."
        + mention(" I would like a refund of ${:.2f}.", it.refund_amount)
        + f" Please treat this as {it.priority} priority."
        + mention(" You can reach me at {}.", it.email),
        f"From: {name}{mention(' <{}>', it.email)}\nSubject: Order {it.order_id}\n"
        f"Priority: {it.priority}\n\nMy {it.product} {fault}. Can you help?"
        + mention(" I paid ${:.2f} and want it back.", it.refund_amount),
        f"Call log, {it.priority} priority: {name} rang about order {it.order_id} and says that "
        f"the {it.product} {fault}."
        + mention(" Send updates to {}.", it.email)
        + mention(" The customer asks for ${:.2f} back.", it.refund_amount),
    ]
    return _item(rng, "support ticket", sources, it)


def invoice(rng: Random) -> Item:
    lines = [
        LineItem(description=goods, quantity=rng.randint(1, 12), unit_price=pools.price(rng, 120))
        for goods in rng.sample(GOODS, rng.randint(1, 3))
    ]
    it = Invoice(
        invoice_number=pools.code(rng, "INV", "F", "2026"),
        vendor=pools.company(rng),
        due_date=maybe(rng, pools.day(rng)),
        currency=rng.choice(get_args(Currency)),
        items=lines,
        total=round(sum(line.quantity * line.unit_price for line in lines), 2),
    )
    due = it.due_date and pools.written(rng, it.due_date)

    def listing(layout: str, separator: str) -> str:
        return separator.join(layout.format(**line.model_dump()) for line in lines)

    sources = [
        f"{it.vendor}\nInvoice {it.invoice_number}\n{mention('Due: {}', due)}\n"
        + listing("{quantity} x {description} @ {unit_price:.2f}", "\n")
        + f"\nTotal: {it.total:.2f} {it.currency}",
        f"Invoice {it.invoice_number} from {it.vendor} covers "
        + listing("{description} ({quantity} at {unit_price:.2f} each)", " and ")
        + f". The total is {it.currency} {it.total:.2f}{mention(', payable by {}', due)}.",
        f"Amount due: {it.total:.2f} {it.currency}{mention(' by {}', due)}\n"
        f"Seller: {it.vendor}\nInvoice no. {it.invoice_number}\nItem | Qty | Price\n"
        + listing("{description} | {quantity} | {unit_price:.2f}", "\n"),
    ]
    return _item(rng, "invoice", sources, it)


def booking(rng: Random) -> Item:
    it = Booking(
        guest_name=pools.person(rng),
        hotel=f"{rng.choice(pools.BRANDS)} {rng.choice(['Hotel', 'Inn', 'Lodge'])}",
        city=rng.choice(pools.CITIES),
        check_in=pools.day(rng),
        nights=rng.randint(2, 9),
        room_type=rng.choice(get_args(Room)),
        total_price=pools.price(rng, 1500),
        confirmation_code=maybe(rng, pools.code(rng, "BK", "RES", "HX")),
    )
    arrival = pools.written(rng, it.check_in)
    sources = [
        f"Dear {it.guest_name}, your stay at {it.hotel} in {it.city} is confirmed. You arrive on "
        f"{arrival} for {it.nights} nights in a {it.room_type} room. We have charged "
        f"${it.total_price:.2f} to your card."
        + mention(" Your confirmation code is {}.", it.confirmation_code),
        mention("Reservation {}\n", it.confirmation_code)
        + f"{it.hotel}, {it.city}\nGuest: {it.guest_name}\nRoom: {it.room_type}\n"
        f"Arrival: {arrival} ({it.nights} nights)\nTotal: ${it.total_price:.2f}",
        f"I booked a {it.room_type} room in {it.city} for {it.guest_name}: {it.nights} nights "
        f"from {arrival} at {it.hotel}{mention(', reference {}', it.confirmation_code)}. "
        f"It came to ${it.total_price:.2f} in all.",
    ]
    return _item(rng, "hotel booking", sources, it)


def contact(rng: Random) -> Item:
    name = pools.person(rng)
    it = Contact(
        name=name,
        job_title=maybe(rng, rng.choice(ROLES)),
        company=pools.company(rng),
        email=pools.email(rng, name),
        phone=maybe(rng, pools.phone(rng)),
        city=maybe(rng, rng.choice(pools.CITIES)),
    )
    sources = [
        f"Thanks, and talk soon.\n\n{name}\n{mention('{}, ', it.job_title)}{it.company}\n"
        f"{mention('Tel. {} | ', it.phone)}{it.email}{mention(' | {}', it.city)}",
        f"Met {name} of {it.company} at the trade fair."
        + mention(" Works there as {}.", it.job_title)
        + mention(" Based in {}.", it.city)
        + f" Follow up at {it.email}{mention(' or call {}', it.phone)}.",
        f"Please write to {it.email} to reach {name}{mention(', the new {}', it.job_title)} at "
        f"{it.company}{mention(' in {}', it.city)}." + mention(" The direct line is {}.", it.phone),
    ]
    return _item(rng, "contact note", sources, it)


def job_posting(rng: Random) -> Item:
    it = JobPosting(
        summary="",
        title=rng.choice(ROLES),
        company=pools.company(rng),
        location=rng.choice(pools.CITIES),
        employment_type=rng.choice(get_args(Employment)),
        skills=rng.sample(SKILLS, rng.randint(2, 3)),
        salary=maybe(rng, rng.randrange(38_000, 160_000, 500)),
    )
    skills = f"{', '.join(it.skills[:-1])} and {it.skills[-1]}"
    sources = [
        f"{it.company} is hiring: {it.title}, {it.employment_type}, at our office in "
        f"{it.location}. You should know {skills}." + mention(" We pay ${:,} a year.", it.salary),
        f"{it.title} ({it.employment_type})\n{it.company} - {it.location}\n"
        + mention("Salary: ${}\n", it.salary)
        + f"Requirements: {', '.join(it.skills)}",
        f"Good with {skills}? Join {it.company} in {it.location} as our next {it.title}. "
        f"This is a {it.employment_type} role{mention(' that pays ${:,}', it.salary)}.",
    ]
    return _item(rng, "job advert", sources, it)


MAKERS: list[Maker] = [ticket, invoice, booking, contact, job_posting]
