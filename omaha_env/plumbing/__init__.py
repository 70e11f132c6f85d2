"""What our three packages share that has nothing to do with poker. It is not public, and may change in any release."""

from omaha_env.plumbing.checks import (
    brief,
    flag,
    integers,
    one_of,
    own_integers,
    row_numbers,
    seed_key,
    shares_of,
    suggest,
    typed_number,
    whole,
)
from omaha_env.plumbing.files import PARTIAL, write_whole
from omaha_env.plumbing.machine import cores, pool_size
from omaha_env.plumbing.own_code import code_file, defined_in, import_named, names_code, pin_source
from omaha_env.plumbing.terminal import WIDTH, cells, columns, short_name, signed
from omaha_env.plumbing.text import encodable, encoding_of, printable, read_small

__all__ = [
    "PARTIAL",
    "WIDTH",
    "brief",
    "cells",
    "code_file",
    "columns",
    "cores",
    "defined_in",
    "encodable",
    "encoding_of",
    "flag",
    "import_named",
    "integers",
    "names_code",
    "one_of",
    "own_integers",
    "pin_source",
    "pool_size",
    "printable",
    "read_small",
    "row_numbers",
    "seed_key",
    "shares_of",
    "short_name",
    "signed",
    "suggest",
    "typed_number",
    "whole",
    "write_whole",
]
