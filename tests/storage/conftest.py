import pytest

from storage.database import Database


@pytest.fixture
async def db(database_url):
    db = Database(database_url)
    yield db
    await db.close()


@pytest.fixture
def empty_url(request, tmp_path, database_url):
    """Another database of the same kind, without any table."""
    if database_url.startswith("sqlite"):
        return f"sqlite:///{tmp_path / 'empty.db'}"
    return request.getfixturevalue("postgres").create(empty=True)
