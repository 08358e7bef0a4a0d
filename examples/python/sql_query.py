"""A read-only SQL query, by a grammar that knows the table's columns."""

import sqlite3
from contextlib import closing

import guideway

TABLE = "orders(id, customer, total, status)"

GRAMMAR = r"""
root      ::= "SELECT " results " FROM orders" where? order? limit? ";"
results   ::= "*" | result (", " result){0,3}
result    ::= column | "COUNT(*)" | ("SUM" | "AVG" | "MIN" | "MAX") "(" column ")"
where     ::= " WHERE " condition ((" AND " | " OR ") condition){0,3}
condition ::= column " " ("=" | "!=" | "<" | "<=" | ">" | ">=") " " (number | text)
order     ::= " ORDER BY " column (" ASC" | " DESC")?
limit     ::= " LIMIT " number
column    ::= "id" | "customer" | "total" | "status"
number    ::= [0-9]{1,6}
text      ::= "'" [a-zA-Z0-9 ]{0,20} "'"
"""

MESSAGES = [
    ("system", f"Reply with one SQL query on the table {TABLE}."),
    ("user", "How many orders are there?"),
    ("assistant", "SELECT COUNT(*) FROM orders;"),
    ("user", "Which customers have an order with a total above 100?"),
]
MAX_TOKENS = 32


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.ebnf(GRAMMAR)


def read(output: str) -> list[object]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            f"CREATE TABLE {TABLE};"
            "INSERT INTO orders VALUES (1, 'c1', 250, 'paid'), (2, 'c2', 40, 'open');"
        )
        database.set_authorizer(allow_only_reading)
        try:
            cursor = database.execute(output)
            if cursor.description is None:
                raise ValueError("not a query")
            return cursor.fetchall()
        except (sqlite3.Error, sqlite3.Warning) as error:
            raise ValueError(error) from error


def allow_only_reading(action: int, *_: object) -> int:
    reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
    return sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY
