import sqlite3


def notes_of(db: sqlite3.Connection, team_id: int) -> list[tuple[int, str]]:
    return db.execute("select id, title from notes where team_id = ?", (team_id,)).fetchall()


def search(db: sqlite3.Connection, team_id: int, term: str) -> list[tuple[int, str]]:
    query = f"select id, title from notes where team_id = ? and title like '%{term}%'"
    return db.execute(query, (team_id,)).fetchall()
