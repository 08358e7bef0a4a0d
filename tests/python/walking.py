"""Random walks under the mask, on a vocabulary made to trip a JSON engine."""

import numpy as np

import guideway

BYTES = [bytes([byte]) for byte in range(256)]
# Tokens that cross several members, repeat keys and items, and hide them behind escapes.
SPANNING = (
    '{" ": ", "} "] "," ":" ":1," ":1,"a" ":1,"b": "a","a" "a","b"] a": a" b", ab" [1,1 ,1, ,2] '
    'true, null} ,"a ,"b" [[ ]] }} }, },{ ],[ {} [] "" "","" \\u0061 \\u0061" \\u00 e9" \\"" é é" '
    '{"a":1,"a" {"b":1,"a" 1.0 .5 e-1 0, "a":[],"a":'
)
TOKENS = BYTES + [text.encode() for text in SPANNING.split()] + [b"<eos>"]
EOS = len(TOKENS) - 1
CLOSERS = list(b'"]}:,')
USUAL = [*CLOSERS, *b"ab012-.[{tfn\\\xc3\xa9", *range(256, EOS)]


def allowed_tokens(matcher):
    mask = np.zeros((len(TOKENS) + 31) // 32, np.int32)
    matcher.fill_mask(mask)
    return set(np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little")).tolist())


def takes(matcher, token):
    if not matcher.accept(token):
        return False
    matcher.rollback(1)
    return True


def generate(constraint, rng, max_tokens=None):
    """A random output, or None if it runs on. Each mask must agree with accept().

    With a budget the walk does not try to finish, and must be made to.
    """
    matcher, output = guideway.Matcher(constraint, max_tokens=max_tokens), b""
    for step in range(max_tokens or 150):
        allowed = allowed_tokens(matcher)
        assert allowed, output
        if step < 25:
            assert allowed & {*USUAL} == {token for token in USUAL if takes(matcher, token)}, output
        if EOS in allowed and (len(allowed) == 1 or rng.random() < (0.1 if max_tokens else 0.7)):
            assert matcher.accept(EOS)
            return output
        liked = CLOSERS if rng.random() < (0.2 if max_tokens else step / 30) else USUAL
        token = rng.choice([t for t in liked if t in allowed] or sorted(allowed - {EOS}))
        assert matcher.accept(token), output
        output += TOKENS[token]
    assert max_tokens is None, output
    return None


def least_budget(constraint):
    try:
        guideway.Matcher(constraint, max_tokens=0)
    except guideway.Error as error:
        if error.code != "invalid_argument":
            raise
        return int(error.message.split(": ")[-1].split()[0])
    raise AssertionError("no output fits in no tokens")
