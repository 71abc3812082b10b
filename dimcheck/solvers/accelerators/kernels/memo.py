"""The memo table: whether a version space has the rest of the tree.

Keys are 122-bit fingerprints. The table grows in place up to its cap, and then evicts the entry that
was cheapest to compute. Threads share it without locks: an entry is two words that each hold half of
the fingerprint, so a half-written one matches nothing.
"""

from __future__ import annotations

from dimcheck.runtime.words import Words, mix, read_shared

BUCKETS = 0  # The number in use, a power of two.
MOST_BUCKETS = 1
EVICTIONS = 2
BUCKET_WORDS = 8  # The first bucket's place holds the three numbers above.
UNKNOWN = -1
_NOTE = 63  # The low bits of an entry's second word: levels below the version space, and the answer.


def fingerprint(m: Words, origin: int, pairs: int, salt: int, out: int) -> None:
    left, right = mix(salt + 1, 0x2545F4914F6CDD1D), mix(salt + 1, 0x5851F42D4C957F2D)
    for i in range(pairs):
        index, word = m[origin + 2 * i], m[origin + 2 * i + 1]
        left = mix(mix(word ^ left, 0x61C8864680B583EB) ^ index, 0x3C79AC492BA7B653)
        right = mix(mix(word ^ right, 0x1C69B3F74AC4AE35) ^ index, 0x4F1BBCDCBFA53E0B)
    m[out], m[out + 1] = left, right & ~_NOTE


def _bucket(memo: Words, left: int) -> int:
    return ((left & (read_shared(memo, BUCKETS) - 1)) + 1) * BUCKET_WORDS


def recall(memo: Words, left: int, right: int) -> int:
    bucket = _bucket(memo, left)
    for entry in range(bucket, bucket + BUCKET_WORDS, 2):
        noted = read_shared(memo, entry + 1)
        if noted & ~_NOTE == right and read_shared(memo, entry) == left:
            return noted & 1
    return UNKNOWN


def _grow(memo: Words, buckets: int) -> None:
    memo[EVICTIONS], memo[BUCKETS] = 0, 2 * buckets
    shift = buckets * BUCKET_WORDS
    for entry in range(BUCKET_WORDS, BUCKET_WORDS + shift, 2):
        if memo[entry] & buckets:
            memo[entry + shift], memo[entry + shift + 1] = memo[entry], memo[entry + 1]
            memo[entry] = memo[entry + 1] = 0


def remember(memo: Words, left: int, right: int, levels: int, answer: int) -> None:
    cheapest = bucket = _bucket(memo, left)
    for entry in range(bucket, bucket + BUCKET_WORDS, 2):
        if memo[entry + 1] & _NOTE < memo[cheapest + 1] & _NOTE:
            cheapest = entry
    is_taken = memo[cheapest + 1] != 0
    memo[cheapest], memo[cheapest + 1] = left, right | levels << 1 | answer
    buckets = read_shared(memo, BUCKETS)
    if is_taken and buckets < memo[MOST_BUCKETS]:
        memo[EVICTIONS] += 1
        if memo[EVICTIONS] > buckets >> 5:
            _grow(memo, buckets)
