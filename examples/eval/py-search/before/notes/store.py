import sqlite3


def notes_of(db: sqlite3.Connection, team_id: int) -> list[tuple[int, str]]:
    return db.execute("select id, title from notes where team_id = ?", (team_id,)).fetchall()
