import gzip
from pathlib import Path

import pytest

from tests.released import later_release


@pytest.fixture(params=sorted(path.name for path in Path(__file__).parent.glob("v*")))
def released(request):
    def read(name):
        content = (read.folder / name).read_bytes()
        return (gzip.decompress(content) if name.endswith(".gz") else content).decode()

    read.folder = Path(__file__).with_name(request.param)
    return read


@pytest.fixture(scope="session")
def later(tmp_path_factory):
    return later_release.build(tmp_path_factory.mktemp("later"))
