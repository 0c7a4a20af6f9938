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
    """
    CREATE TABLE answer_spans (
        id INTEGER NOT NULL, -- the answer: one may have several spans
        start INTEGER NOT NULL, end INTEGER NOT NULL, activity TEXT NOT NULL, resident TEXT, question INTEGER,
        disowned INTEGER NOT NULL -- the span was not this activity, and nobody said what it was
    );
    INSERT INTO answer_spans
        SELECT a.id, a.start, a.end, a.activity, NULL, max(q.id), 0
        FROM answers a LEFT JOIN questions q ON q.start = a.start AND q.answer = a.activity GROUP BY a.id;
    INSERT INTO settings SELECT 'last_answer', coalesce(max(id), 0) FROM answers;
    DROP TABLE answers;
    ALTER TABLE answer_spans RENAME TO answers;
    CREATE INDEX answers_by_end ON answers (end);

    ALTER TABLE gaps ADD COLUMN kind TEXT NOT NULL DEFAULT 'paused';
    UPDATE gaps SET kind = 'forgotten' WHERE end < 1 << 61
        AND EXISTS (SELECT 1 FROM changes WHERE evidence = 'forgotten' AND time >= start AND time < end);

    -- A daily message tells of up to two days before it, and word of a change compares up to 45 days.
    ALTER TABLE messages ADD COLUMN since INTEGER;
    UPDATE messages SET since = time - 86400000000 * iif(kind = 'change', 45, iif(kind = 'daily', 2, 1))
        WHERE audience = 'carer';
    DELETE FROM messages WHERE kind = 'daily' AND EXISTS
        (SELECT 1 FROM gaps WHERE gaps.kind = 'forgotten' AND start <= time AND end > since);
    CREATE INDEX messages_unsettled ON messages (topic) WHERE outcome IS NULL;

    INSERT INTO settings SELECT 'unthinned_until', time + 1 FROM events ORDER BY time DESC LIMIT 1;

    CREATE TABLE misdated ( -- rows that a wrong clock stamped: see misdated.py
        batch INTEGER NOT NULL, source TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, row TEXT NOT NULL
    );
    CREATE INDEX misdated_by_start ON misdated (start);
    CREATE TABLE logins (name TEXT PRIMARY KEY, role TEXT NOT NULL, hash TEXT NOT NULL, key TEXT NOT NULL);
    CREATE TABLE ended_sessions (session TEXT PRIMARY KEY, login TEXT NOT NULL);
    """,
)
