"""The store's tables. Times are instants. To change them, add a step; never edit one."""

STEPS = (
    """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, time INTEGER NOT NULL, sensor TEXT NOT NULL, value TEXT NOT NULL,
        nth INTEGER NOT NULL, -- tells apart equal readings that came together
        late INTEGER NOT NULL, -- came after its time, so that only hindsight has it
        UNIQUE (time, sensor, value, nth)
    );
    CREATE TABLE changes (
        track TEXT, time INTEGER, label TEXT NOT NULL, confidence REAL NOT NULL, evidence TEXT NOT NULL,
        PRIMARY KEY (track, time)
    ) WITHOUT ROWID;
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, audience TEXT NOT NULL, kind TEXT NOT NULL,
        topic TEXT NOT NULL, text TEXT NOT NULL, discreet TEXT NOT NULL,
        delivery TEXT, outcome TEXT, outcome_time INTEGER
    );
    CREATE INDEX messages_by_time ON messages (time);
    CREATE INDEX messages_waiting ON messages (audience) WHERE delivery IS NULL;
    CREATE TABLE questions (
        id INTEGER PRIMARY KEY AUTOINCREMENT, start INTEGER NOT NULL, end INTEGER NOT NULL, evidence TEXT NOT NULL,
        choices TEXT NOT NULL, time INTEGER NOT NULL, answer TEXT
    );
    CREATE INDEX questions_by_time ON questions (time);
    CREATE TABLE answers (id INTEGER PRIMARY KEY, start INTEGER NOT NULL, end INTEGER NOT NULL, activity TEXT NOT NULL);
    CREATE INDEX answers_by_end ON answers (end);
    CREATE TABLE visits (id INTEGER PRIMARY KEY AUTOINCREMENT, start INTEGER NOT NULL, end INTEGER NOT NULL);
    CREATE TABLE gaps (start INTEGER NOT NULL, end INTEGER NOT NULL); -- paused or forgotten: never recorded again
    CREATE TABLE models (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, archive BLOB NOT NULL);
    CREATE TABLE checkpoint (id INTEGER PRIMARY KEY CHECK (id = 1), archive BLOB NOT NULL);
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    """,
)

PERSONAL = {
    "events": ("time", "time + 1"),
    "changes": ("time", "time + 1"),
    "messages": ("time", "time + 1"),
    "questions": ("start", "end"),
    "answers": ("start", "end"),
    "visits": ("start", "end"),
}
"""The tables that tell of someone's life, and where each row's span of time starts and ends."""
