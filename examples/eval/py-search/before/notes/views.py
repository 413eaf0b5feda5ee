from . import store


def list_notes(request, db):
    return store.notes_of(db, request.user.team_id)
