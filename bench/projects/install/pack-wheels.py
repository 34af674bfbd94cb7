"""Packs each distribution of this interpreter back into a wheel, in the folder given."""

import re
import sys
from importlib.metadata import distributions
from zipfile import ZIP_DEFLATED, ZipFile

# An installer adds these, and pip will add them again.
ADDED = re.compile(r"^\.\./|\.pyc$|\.dist-info/(INSTALLER|REQUESTED|RECORD|direct_url\.json)$")

for dist in distributions():
    description = dist.read_text("WHEEL")
    if description is None:
        continue
    name = re.sub(r"[-_.]+", "_", dist.name).lower()
    tag = re.findall(r"^Tag: (.+)$", description, re.M)[-1]
    files = [file for file in dist.files if not ADDED.search(str(file))]
    record = next(file.parent for file in files if file.match("*.dist-info/WHEEL") and len(file.parts) == 2) / "RECORD"
    with ZipFile(f"{sys.argv[1]}/{name}-{dist.version}-{tag}.whl", "w", ZIP_DEFLATED, strict_timestamps=False) as wheel:
        for file in files:
            wheel.write(file.locate(), str(file))
        wheel.writestr(str(record), "".join(f"{file},,\n" for file in [*files, record]))
