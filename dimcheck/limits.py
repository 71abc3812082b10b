"""The sizes past which input is refused. docs/limits.md explains each."""

MAX_CELLS = 250_000_000
MAX_TREE_FORKS_PER_PATH = 24
MAX_CERTIFICATE_BYTES = 256 * 2**20
MAX_PROOF_BYTES = 512 * 2**20
MEMO_BYTES = 512 * 2**20
