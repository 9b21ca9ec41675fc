"""Make studies/wordnet/senses.parquet from Princeton WordNet 3.0, as in Debian's wordnet-base.

python tools/build_wordnet.py /usr/share/wordnet
"""

import sys
from pathlib import Path

import pyarrow.parquet as pq

from themafit.studies.wordnet.database import read_database
from themafit.studies.wordnet.senses import BUILT_IN

if __name__ == "__main__":
    pq.write_table(
        read_database(Path(sys.argv[1])),
        BUILT_IN,
        compression="zstd",
        compression_level=19,
        use_dictionary=["pos"],
        column_encoding={"synset": "DELTA_BINARY_PACKED", "lemma": "DELTA_BYTE_ARRAY"},
    )
