"""The rules that a Matcher must keep, tested at the prefixes of one case.

Without a budget, a mask holds exactly the tokens after which the text is a prefix of a clean
output. If there are none, because the vocabulary lacks a byte, filling it is an error.

With a budget, a mask is never empty, and holds only tokens after which the vocabulary can finish in
time. Where the budget is roomy it holds all of those. The output is shortened from the first mask
that lacks a token.

After a prefix, a mask holds those of its tokens that agree with the text that was backed off.
"""

import array
import math
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import guideway
from oracle.cases import Call, make_case

VISITS = 1500  # For one walk without a budget. Walks with one get a share each.


@dataclass
class Report:
    seed: int
    faults: dict[str, str] = field(default_factory=dict)  # The first of each kind.
    counts: Counter = field(default_factory=Counter)


class Fault(Exception):
    """A kind of fault, and its details."""


def build(compiler, part):
    if isinstance(part, list):
        return [build(compiler, item) for item in part]
    if not isinstance(part, Call):
        return part
    arguments = build(compiler, list(part.arguments))
    if part.method == "tools" and isinstance(arguments[1], dict):
        arguments[1] = guideway.ToolFormat(**arguments[1])
    return getattr(compiler, part.method)(*arguments, **part.options)


class Checker:
    def __init__(self, seed, visits, trace):
        self.case, self.rng, self.report = make_case(seed), random.Random(seed), Report(seed)
        self.language, self.visits, self.trace = self.case.language, visits, trace
        self.vocabulary = guideway.Vocabulary.from_tokens(
            self.case.tokens,
            eos_token_ids=self.case.control_token_ids[:1],
            control_token_ids=self.case.control_token_ids[1:],
            strips_leading_space=self.case.strips_leading_space,
        )
        self.mask = array.array("i", [0] * self.vocabulary.mask_words)
        self.everything = sorted({*range(len(self.case.tokens))} - self.case.unjudged)
        self.stops = {*self.case.stops}
        self.seen, self.prompt = set(), ""
        self.counts_values = bool(re.search("uniqueItems|minProperties", repr(self.case.call)))
        self.may_repeat = bool(re.search(r"not\W+uniqueItems", repr(self.case.call)))
        self.repeats_keys = "</${key}>" in repr(self.case.call) and bool(
            re.search("(pattern|additional|min)Properties|propertyNames", repr(self.case.call))
        )

    def run(self):
        try:
            if constraint := self.compile():
                # A mask must not depend on what earlier matchers left in the caches.
                steps = [self.check_without_budget, self.check_budgets, self.check_prefixes]
                self.rng.shuffle(steps)
                for step in steps:
                    step(constraint)
        except Fault as fault:
            self.report.faults.setdefault(*fault.args)
        except guideway.Error as error:
            self.report.faults.setdefault("error", f"{error.code}: {error}")
        return self.report

    def compile(self):
        try:
            constraint = build(guideway.Compiler(self.vocabulary), self.case.call)
        except guideway.Error as error:
            if error.code == "unsupported" and "uniqueItems" in str(error):
                self.report.counts["cases refused as beyond counting"] += 1
            elif error.code != "unsatisfiable":
                raise
            elif self.language:
                raise Fault("wrongly unsatisfiable", str(error)) from error
            else:
                self.report.counts["cases with no output"] += 1
            return None
        if any("uniqueItems" in part.reason for part in constraint.unenforced):
            self.report.counts["cases refused as beyond counting"] += 1  # But `lenient` was set.
            return None
        if not self.language:
            raise Fault("not unsatisfiable", "it compiles, and has no clean output")
        return constraint

    def matcher(self, constraint, budget, **options):
        stops, leaves_room = self.case.stop_token_ids, self.leaves_room(budget)
        return guideway.Matcher(
            constraint, stop_token_ids=stops, max_tokens=budget, leave_room=leaves_room, **options
        )

    def leaves_room(self, budget):
        return budget is not None and (budget + self.report.seed) % 2 == 0

    def check_prefixes(self, constraint):
        if not self.language.has_every_byte or self.case.unjudged:
            return
        for _ in range(3):
            path, prefixes = [], [self.language.start]
            for _ in range(self.rng.choice([1, 2, 4, 8, 20])):
                moves = self.language.moves(prefixes[-1])
                tokens = [token for token in moves if self.written([*path, token])]
                if not tokens:
                    break
                path.append(self.rng.choice(sorted(tokens)))
                prefixes.append(moves[path[-1]])
            if path:
                self.check_prefix(constraint, path, prefixes)

    def check_prefix(self, constraint, path, prefixes):
        options = {"prefix": self.written(path), "prompt": [self.case.control_token_ids[1], *path]}
        self.prompt = f"prompt {self.spell_in_order(path)}, "
        matchers = {None: self.matcher(constraint, None, **options)}
        try:
            self.matcher(constraint, 0, **options)
        except guideway.Error as error:
            least = int(error.message.split(": ")[-1].split()[0])
            for budget in [least, least + self.rng.randint(1, 9)]:
                matchers[budget] = self.matcher(constraint, budget, **options)
        for budget, matcher in matchers.items():
            kept = len(path) - matcher.backed_off()
            self.seen = set()
            due = self.text(path[kept:]) if kept else self.written(path)
            self.walk(matcher, budget, self.visits // 50, prefixes[kept], due)
        self.seen, self.prompt = set(), ""

    def text(self, tokens):
        return b"".join(self.case.tokens[token] for token in tokens)

    def written(self, tokens):
        return self.text(tokens).removeprefix(b" " * self.case.strips_leading_space)

    def spell_in_order(self, tokens):
        return [self.case.tokens[token] for token in tokens]

    def check_without_budget(self, constraint):
        self.walk(self.matcher(constraint, None), None, self.visits)

    def check_budgets(self, constraint):
        language = self.language
        needed = language.tokens_needed(language.start)
        roomy = (3 if self.counts_values else 2) * language.longest + 4  # Roomy to the last token.
        matchers, named = {}, set()
        for budget in [*range(roomy + 1), 4096]:
            try:
                matchers[budget] = self.matcher(constraint, budget)
            except guideway.Error as error:
                if error.code not in ("invalid_argument", "unsatisfiable"):
                    raise
                number = re.match(r"\d+", error.message.split(": ")[-1])
                if error.code == "invalid_argument" and number:
                    named.add(int(number[0]))
                elif language.has_every_byte:
                    raise Fault("no budget named", f"max_tokens={budget}: {error}") from error
                if self.is_roomy(budget):
                    raise Fault("roomy budget refused", f"max_tokens={budget}: {error}") from error
        for budget in named - matchers.keys():
            try:
                matchers[budget] = self.matcher(constraint, budget)
            except guideway.Error as error:
                raise Fault("named budget refused", f"max_tokens={budget}: {error}") from error
        budgets = sorted(matchers)
        if budgets and budgets[0] < needed:
            raise Fault("impossible budget", f"max_tokens={budgets[0]}, and {needed} are needed")
        if not budgets and needed < math.inf:
            self.report.counts["cases with missing bytes where a budget exists but is refused"] += 1
        tight, wider = budgets[:5], budgets[5:-2]
        chosen = tight + self.rng.sample(wider, min(len(wider), 5)) + budgets[5:][-2:]
        self.rng.shuffle(chosen)
        for budget in chosen:
            self.walk(matchers[budget], budget, self.visits // 6)

    def is_roomy(self, left):
        enough = self.language.longest
        if self.counts_values:
            # Values to come are allowed for as if the shortest were gone, whichever really are.
            enough *= 2
        if self.may_repeat:
            # A repeated item is allowed the whole output's length, and sets nest twice.
            enough = 4 * (self.language.longest + max(map(len, self.case.tokens)))
        if self.repeats_keys:
            # So is each undeclared key in its closing tag, and an object may need four.
            enough = 16 * (self.language.longest + max(map(len, self.case.tokens)))
        return self.language.has_every_byte and left > enough + 2

    def walk(self, matcher, budget, visits, start=None, backed_off=b""):
        """Checks each pair of a prefix and the tokens left, or as many as `visits` allows."""
        pending, here = [((), start or self.language.start, backed_off, False)], ()
        for _ in range(visits):
            if not pending:
                break
            # Mostly depth first, with jumps, so that a walk that is cut short is spread out.
            jumps = self.rng.random() < 0.04
            place = self.rng.randrange(len(pending)) if jumps else -1
            path, prefix, due, was_cut = pending.pop(place)
            left = None if budget is None else budget - len(path)
            if self.trace:
                self.trace(self.describe(budget, path))
            try:
                matcher = matcher.fork() if jumps else matcher
                self.move(matcher, here, path)
                here = path
                moves = self.moves(prefix, due)
                tokens, is_cut = self.check(matcher, moves, prefix.is_complete and not due, left)
                if budget and not (due or self.leaves_room(budget) and budget < 4096):
                    self.check_roomy(moves, tokens, left)
                is_cut |= was_cut
                if not self.case.unjudged and (matcher.shortened_at() is None) == is_cut:
                    raise Fault("shortened_at() is wrong", f"it is {matcher.shortened_at()}")
            except (Fault, guideway.Error) as fault:
                kind, details = fault.args if isinstance(fault, Fault) else ("error", fault)
                kind += "" if budget is None else " under a budget"
                self.report.faults.setdefault(kind, f"{self.describe(budget, path)}: {details}")
                return
            self.report.counts["masks"] += 1
            self.rng.shuffle(tokens)
            for token in tokens:
                # All roomy counts are alike, but one walk must not hide another's prefixes.
                after, rest = moves[token]
                key = (after, rest, -budget if left and self.is_roomy(left - 1) else left)
                if key not in self.seen:
                    self.seen.add(key)
                    pending.append(((*path, token), after, rest, is_cut))
        self.report.counts["walks cut short" if pending else "walks in full"] += 1

    def move(self, matcher, here, path):
        shared = min(len(here), len(path))
        while here[:shared] != path[:shared]:
            shared -= 1
        matcher.rollback(len(here) - shared)
        if not all(map(matcher.accept, path[shared:])):
            raise Fault("accept() disagrees", "a token on the way is refused the second time")

    def moves(self, prefix, due):
        """For each valid token, where it leads and what is then left of the text that is due."""
        moves = {}
        for token, after in self.language.moves(prefix).items():
            text = self.case.tokens[token] if token not in self.case.control_token_ids else None
            if text and prefix is self.language.start and self.case.strips_leading_space:
                text = text.removeprefix(b" ")
            if not due or (text is not None and (text.startswith(due) or due.startswith(text))):
                moves[token] = (after, due[len(text or b"") :])
        return moves

    def check_roomy(self, moves, tokens, left):
        if self.is_roomy(left):
            self.forbid("too narrow", moves.keys() - {*tokens} - self.case.unjudged, "are valid")

    def check(self, matcher, moves, is_complete, left):
        """Returns the allowed tokens other than the stop tokens, and whether any is missing."""
        right = moves.keys() | (self.stops if is_complete else ())
        if matcher.is_complete() != is_complete:
            raise Fault("is_complete() is wrong", f"it is {not is_complete}")
        try:
            allowed = self.allowed(matcher)
        except guideway.Error as error:
            if error.code == "unsatisfiable" and left is None and not right:
                return [], False
            raise
        if not allowed:
            kind = "empty mask" if right or left is not None else "empty mask for a missing byte"
            raise Fault(kind, f"valid are {self.spell(right)}")
        allowed, right = allowed - self.case.unjudged, right - self.case.unjudged
        self.forbid("too wide", allowed - right, "cannot lead to an output")
        tokens = sorted(allowed - self.stops)
        if left is None:
            self.forbid("too narrow", right - allowed, "are valid")
        if left is not None:
            late = [t for t in tokens if self.language.tokens_needed(moves[t][0]) >= left]
            self.forbid("late", late, f"cannot be finished with {left} left")
        if is_complete:
            self.forbid("stop token masked", self.stops - allowed, "may end the output")
        self.check_single_tokens(matcher, allowed, right, left)
        return tokens, allowed != right

    def check_single_tokens(self, matcher, allowed, right, left):
        # Under a budget, most visits ask only about the tokens that the budget could decide.
        asked = self.everything if left is None or self.rng.random() < 0.1 else sorted(right)
        differ = {*filter(matcher.allows, asked)} ^ allowed
        self.forbid("allows() disagrees", differ, "are not as in the mask")
        for token in sorted({*right, *self.stops, self.rng.choice(self.everything)}):
            is_taken = matcher.accept(token)
            if is_taken != (token in allowed):
                self.forbid("accept() disagrees", [token], "are not as in the mask")
            if matcher.is_finished() != (is_taken and token in self.stops):
                self.forbid("is_finished() is wrong", [token], "were given")
            if is_taken:
                matcher.rollback(1)

    def allowed(self, matcher):
        matcher.fill_mask(self.mask)
        bits, tokens = int.from_bytes(self.mask, "little"), set()
        while bits:
            tokens.add(token := bits.bit_length() - 1)
            bits ^= 1 << token
        return tokens

    def forbid(self, kind, tokens, why):
        if tokens:
            raise Fault(kind, f"{self.spell(tokens)} {why}")

    def spell(self, tokens):
        return self.spell_in_order(sorted(tokens)[:8])

    def describe(self, budget, path):
        return f"{self.prompt}max_tokens={budget}, after {self.text(path)} in {len(path)} tokens"


def check_case(seed, visits=VISITS, trace=None):
    return Checker(seed, visits, trace).run()
