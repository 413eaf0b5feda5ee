from . import store


def list_notes(request, db):
    return store.notes_of(db, request.user.team_id)


def search_notes(request, db):
    return store.search(db, request.user.team_id, request.args.get("q", ""))
