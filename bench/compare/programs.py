"""Long texts for the grammars in bench/grammars: seeded, varied, and shaped like real code."""

import random
from collections.abc import Callable

NOUNS = """account address amount balance batch buffer cache channel client column config count
cursor customer depth entry event field flag frame header height index invoice item key label
length level limit message node offset order owner packet parent payload price product queue range
record region request result score session size source state status target token total user value
weight width window""".split()  # noqa: SIM905
VERBS = """add apply build check clear close compute copy decode encode find flush load merge open
parse read remove reset resize scan send sort split update write""".split()  # noqa: SIM905
REMARKS = (
    "the {} may be empty here",
    "keep the {} until its {} is known",
    "could not read the {} of this {}",
    "each {} has at most one {}",
    "too many retries for one {}",
    "the {} is out of date, so the {} is rebuilt",
)


class Writer:
    """What the languages share."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)

    def pick(self, *options: str | Callable[[], str]) -> str:
        option = self.rng.choice(options)
        return option if isinstance(option, str) else option()

    def maybe(self, chance: float, text: str) -> str:
        return text if self.rng.random() < chance else ""

    def several(self, part: Callable[[], str], most: int, between: str = ", ") -> str:
        return between.join(part() for _ in range(self.rng.randint(1, most)))

    def name(self) -> str:
        return self.several(lambda: self.pick(*NOUNS), 2, "_")

    def function_name(self) -> str:
        return f"{self.pick(*VERBS)}_{self.name()}"

    def remark(self) -> str:
        return self.pick(*REMARKS).format(*self.rng.sample(NOUNS, 2))

    def number(self) -> str:
        return str(self.rng.randrange(10 ** self.rng.randint(1, 4)))

    def term(self, depth: int) -> str:
        raise NotImplementedError

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            return self.pick(self.name, self.name, self.number)
        text = self.term(depth - 1)
        while self.rng.random() < 0.3:
            text += f" {self.pick(*'+-+-*/%')} {self.term(depth - 1)}"
        return text

    def comparison(self, equals: str = "==") -> str:
        return f"{self.value(1)} {self.pick(equals, '!=', '<', '<=', '>', '>=')} {self.value(1)}"

    def item(self) -> str:
        raise NotImplementedError

    def program(self, characters: int) -> str:
        text = ""
        while len(text) < characters:
            text += self.item()
        return text


class Sql(Writer):
    def column(self) -> str:
        return self.maybe(0.5, self.pick(*"abcot") + ".") + self.name()

    def literal(self) -> str:
        date = f"'20{self.rng.randint(10, 29)}-0{self.rng.randint(1, 9)}-15'"
        decimal = f"{self.number()}.{self.number()}"
        return self.pick(self.number, decimal, date, f"'{self.remark()}'", "NULL", "TRUE")

    def term(self, depth: int) -> str:
        return self.pick(
            *[self.column] * 5,
            self.number,
            lambda: f"{self.pick('SUM', 'AVG', 'MAX', 'ABS', 'ROUND')}({self.value(depth)})",
            lambda: f"COALESCE({self.column()}, {self.literal()})",
            lambda: f"({self.value(depth)})",
        )

    def test(self) -> str:
        return self.pick(
            *[lambda: self.comparison("=")] * 3,
            f"{self.column()} IS {self.maybe(0.5, 'NOT ')}NULL",
            f"{self.column()} LIKE '%{self.name()}%'",
            f"{self.column()} BETWEEN {self.number()} AND {self.number()}",
            f"{self.column()} IN ({self.several(self.literal, 4)})",
            lambda: f"EXISTS (SELECT 1 FROM {self.name()}s WHERE {self.test()})",
        )

    def where(self) -> str:
        return "\nWHERE " + self.several(self.test, 3, self.pick("\n  AND ", " AND ", " OR "))

    def result(self) -> str:
        case = f"CASE WHEN {self.test()} THEN {self.literal()} ELSE {self.literal()} END"
        named = f"{self.pick(self.value, self.value, 'COUNT(*)', case)} AS {self.name()}"
        return self.pick(self.column, named)

    def select(self) -> str:
        join = f"\n{self.pick('', 'LEFT ', 'INNER ')}JOIN {self.name()}s AS b ON {self.test()}"
        return (
            f"SELECT {self.maybe(0.2, 'DISTINCT ')}{self.several(self.result, 5)}"
            f"\nFROM {self.name()}s AS a{self.maybe(0.5, join)}{self.maybe(0.8, self.where())}"
            + self.maybe(0.3, f"\nGROUP BY {self.several(self.column, 2)}")
            + self.maybe(0.4, f"\nORDER BY {self.column()} DESC\nLIMIT {self.number()}")
        )

    def definition(self) -> str:
        kind = self.pick("INTEGER", "REAL", "TEXT", "DATE", "BOOLEAN", "VARCHAR(64)")
        return f"\n  {self.name()} {kind}{self.pick('', ' NOT NULL', ' UNIQUE', ' DEFAULT 0')}"

    def item(self) -> str:
        table = self.name() + "s"
        rows = self.several(lambda: f"\n  ({self.number()}, {self.literal()})", 4, ",")
        statement = self.pick(
            *[self.select] * 3,
            lambda: f"WITH {table} AS (\n{self.select()}\n)\n{self.select()}",
            f"INSERT INTO {table} (id, {self.name()}) VALUES{rows}",
            f"UPDATE {table} SET {self.name()} = {self.value()}{self.where()}",
            f"DELETE FROM {table}{self.where()}",
            f"CREATE TABLE {table} ({self.several(self.definition, 7, ',')}\n)",
        )
        return statement + ";\n\n"


class C(Writer):
    def call(self, depth: int = 1) -> str:
        return f"{self.function_name()}({self.several(lambda: self.value(depth), 3)})"

    def place(self) -> str:
        name = self.name()
        return self.pick(name, name, f"{name}->{self.name()}", f"{name}[i]", f"{name}.size")

    def term(self, depth: int) -> str:
        return self.pick(
            *[self.place] * 5,
            *[self.number] * 2,
            lambda: self.call(depth),
            lambda: f"({self.value(depth)})",
            self.pick(f"(long) {self.name()}", f"sizeof(struct {self.name()})", "0xffu", "'\\n'"),
        )

    def variable(self) -> str:
        pointer = self.pick("const char *", f"struct {self.name()} *")
        return self.pick("int ", "size_t ", "double ", "unsigned long ", pointer) + self.name()

    def condition(self) -> str:
        return self.several(self.comparison, 2, self.pick(" && ", " || "))

    def block(self, depth: int) -> str:
        lines = self.several(lambda: "  " * depth + self.statement(depth), 7 - depth, "\n")
        return f"{{\n{lines}\n{'  ' * (depth - 1)}}}"

    def statement(self, depth: int) -> str:
        def inner() -> str:
            return self.block(depth + 1)

        if depth < 4 and self.rng.random() < 0.3:
            return self.pick(
                lambda: f"if ({self.condition()}) {inner()}",
                lambda: f"if ({self.condition()}) {inner()} else {inner()}",
                lambda: f"for (int i = 0; i < {self.place()}; ++i) {inner()}",
                lambda: f"while ({self.condition()}) {inner()}",
            )
        return self.pick(
            f"{self.variable()} = {self.value()};",
            f"{self.place()} {self.pick('=', '=', '+=', '|=')} {self.value()};",
            f"{self.place()} = {self.comparison()} ? {self.place()} : {self.number()};",
            f"{self.call()};{self.maybe(0.4, '  // ' + self.remark())}",
            f'printf("{self.remark()}: %d\\n", {self.place()});',
            f"if (!{self.place()}) return {self.value(1)};",
        )

    def item(self) -> str:
        if self.rng.random() < 0.2:
            members = self.several(lambda: f"  {self.variable()};\n", 6, "")
            return f"struct {self.name()} {{\n{members}}};\n\n"
        head = f"{self.pick('int', 'static void', 'size_t')} {self.function_name()}"
        comment = self.maybe(0.6, f"/* Note that {self.remark()}. */\n")
        return f"{comment}{head}({self.several(self.variable, 3)}) {self.block(1)}\n\n"


class Python(Writer):
    def call(self, depth: int = 1) -> str:
        arguments = self.several(lambda: self.value(depth), 2)
        keyword = self.maybe(0.2, f", {self.name()}={self.number()}")
        return f"{self.maybe(0.4, 'self.')}{self.function_name()}({arguments}{keyword})"

    def place(self) -> str:
        name = self.name()
        return self.pick(name, name, f"self.{name}", f'{name}["{self.name()}"]', f"{name}[-1]")

    def term(self, depth: int) -> str:
        return self.pick(
            *[self.place] * 5,
            *[self.number] * 2,
            lambda: self.call(depth),
            lambda: f"({self.value(depth)})",
            f"len({self.name()})",
        )

    def collection(self) -> str:
        pairs = self.several(lambda: f'"{self.name()}": {self.value(1)}', 4)
        each = f"for {self.name()} in {self.place()}{self.maybe(0.5, ' if ' + self.comparison())}"
        return self.pick(f"{{{pairs}}}", f"[{self.value(1)} {each}]", f"{self.name()}[1:]")

    def condition(self) -> str:
        test = self.pick(self.comparison, f"{self.place()} is not None", f"not {self.place()}")
        return test + self.maybe(0.3, self.pick(" and ", " or ") + self.comparison())

    def suite(self, depth: int) -> str:
        return ":\n" + self.several(lambda: "    " * depth + self.statement(depth), 7 - depth, "")

    def statement(self, depth: int) -> str:
        def inner() -> str:
            return self.suite(depth + 1)

        if depth < 4 and self.rng.random() < 0.3:
            return self.pick(
                lambda: f"if {self.condition()}{inner()}",
                lambda: f"if {self.condition()}{inner()}{'    ' * depth}else{inner()}",
                lambda: f"for {self.several(self.name, 2)} in {self.call()}{inner()}",
                lambda: f"while {self.condition()}{inner()}",
                lambda: f"with {self.call()} as {self.name()}{inner()}",
            )
        line = self.pick(
            f"{self.place()} {self.pick('=', '=', '+=')} {self.value()}",
            f"{self.name()} = {self.collection()}",
            self.call,
            self.pick(f"return {self.value()}", f'raise ValueError("{self.remark()}")'),
        )
        return line + self.maybe(0.15, "  # " + self.remark()) + "\n"

    def function(self, depth: int) -> str:
        typed = self.several(lambda: self.name() + self.pick("", ": int", ": list[str]"), 3)
        head = f"{'    ' * depth}def {self.function_name()}({'self, ' * depth}{typed})"
        summary = self.maybe(0.5, f'{"    " * (depth + 1)}"""Assumes that {self.remark()}."""\n')
        return head + self.suite(depth + 1).replace(":\n", ":\n" + summary, 1) + "\n"

    def item(self) -> str:
        if self.rng.random() < 0.3:
            methods = self.several(lambda: self.function(1), 3, "")
            return f"class {self.name().title().replace('_', '')}:\n{methods}\n"
        return self.function(0) + "\n"


WRITERS = {"sql": Sql, "c": C, "python": Python}
