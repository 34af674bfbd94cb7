// A Flask service on SQLite, with no virtual environment yet.
const files = {
  '.gitignore': '.venv/\n__pycache__/\n.pytest_cache/\n.env\n*.db\n*.log\ndist/\n',
  '.env': 'DATABASE_PATH=bookmarks.db\nSECRET_KEY=5be0c7a1d94f43a2b6e8f10c3d7a9e42\n',
  '.flake8': '[flake8]\nmax-line-length = 100\nexclude = .venv\n',
  'README.md':
    '# Bookmarks\n\nInstall `requirements-dev.txt` and the package in a venv, then run `pytest`.\n',
  'requirements-dev.txt': 'pytest>=8\n',
  'pyproject.toml': `[build-system]
requires = ["flit_core>=3.4"]
build-backend = "flit_core.buildapi"

[project]
name = "bookmarks"
version = "0.2.0"
description = "Keeps links"
dependencies = ["flask>=3", "python-dotenv"]

[tool.pytest.ini_options]
testpaths = ["tests"]
`,
  'src/bookmarks/__init__.py': `import os

from dotenv import load_dotenv
from flask import Flask

from . import db, views


def create_app(database=None):
    load_dotenv()
    app = Flask(__name__)
    app.secret_key = os.environ["SECRET_KEY"]
    app.config["DATABASE"] = database or os.environ["DATABASE_PATH"]
    app.register_blueprint(views.api)
    app.cli.command("init-db")(db.init)
    return app
`,
  'src/bookmarks/db.py': `import sqlite3
from pathlib import Path

from flask import current_app


def connect():
    connection = sqlite3.connect(current_app.config["DATABASE"])
    connection.row_factory = sqlite3.Row
    return connection


def init():
    connection = connect()
    connection.executescript(Path(__file__).with_name("schema.sql").read_text())
    connection.close()
    print("Initialized the database.")
`,
  'src/bookmarks/schema.sql': `PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS bookmarks (id INTEGER PRIMARY KEY, url TEXT NOT NULL, title TEXT);
`,
  'src/bookmarks/views.py': `import json

from flask import Blueprint, request

from .db import connect

api = Blueprint("api", __name__)


@api.get("/bookmarks")
def index():
    rows = connect().execute("SELECT * FROM bookmarks")
    return [dict(row) for row in rows]


@api.post("/bookmarks")
def create():
    with connect() as connection:
        cursor = connection.execute(
            "INSERT INTO bookmarks (url, title) VALUES (:url, :title)", request.json
        )
    return {"id": cursor.lastrowid}, 201
`,
  'tests/conftest.py': `import pytest

from bookmarks import create_app, db


@pytest.fixture
def client(tmp_path):
    app = create_app(tmp_path / "test.db")
    with app.app_context():
        db.init()
    return app.test_client()
`,
  'tests/test_api.py': `def test_starts_empty(client):
    assert client.get("/bookmarks").json == []


def test_create(client):
    response = client.post("/bookmarks", json={"url": "https://a.test", "title": "A"})
    assert response.status_code == 201
`,
  'data/links.csv': 'url,title\nhttps://flask.test,Flask docs\nhttps://sqlite.test,SQLite docs\n',
};

module.exports = { folder: 'bookmarks', files };
