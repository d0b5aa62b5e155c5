"""The tables. A change here needs a migration in `migrations/versions/`."""

from sqlalchemy import JSON, Boolean, Column, Float, Index, Integer, LargeBinary, MetaData, Table, Text

from store.columns import Id, Moment, Prose, now

metadata = MetaData()
Json = JSON(none_as_null=True)

tickets = Table(
    "tickets",
    metadata,
    Column("id", Id("T"), primary_key=True),
    Column("channel", Text, nullable=False),
    Column("customer", Prose, nullable=False, index=True),
    Column("subject", Prose, nullable=False),
    Column("state", Text, nullable=False, default="working"),
    Column("topic", Prose, index=True),
    Column("urgent", Boolean, nullable=False, default=False),
    Column("handoff", Json),
    Column("owner", Prose),
    Column("open_requests", Json, nullable=False, default=()),
    Column("due_at", Moment, index=True),
    Column("created_at", Moment, nullable=False, default=now, index=True),
    Column("changed_at", Moment, nullable=False, default=now),
    Index("ix_tickets_queue", "state", "urgent", "changed_at"),
    sqlite_autoincrement=True,  # an erased ticket's ID is never used again
)

entries = Table(
    "entries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("fingerprint", Text, unique=True),
    Column("ticket", Id("T"), index=True),  # NULL until intake has parsed it
    Column("turn", Id("TN")),  # NULL until a turn covers it
    Column("author", Text, nullable=False, default="customer"),
    Column("origin", Text, nullable=False),
    Column("source", Prose),
    Column("ref", Text),
    Column("message_id", Prose, index=True),
    Column("message", Json),
    Column("text", Prose, nullable=False, default=""),  # for search
    Column("disturbs", Boolean, nullable=False, default=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("received_at", Moment, nullable=False, default=now),
    sqlite_autoincrement=True,
)

raw_mail = Table(
    "raw_mail",
    metadata,
    Column("entry", Integer, primary_key=True, autoincrement=False),
    Column("content", LargeBinary, nullable=False),
)

turns = Table(
    "turns",
    metadata,
    Column("id", Id("TN"), primary_key=True),
    Column("ticket", Id("T"), nullable=False, index=True),
    Column("thread", Text, nullable=False),
    Column("entry", Integer),
    Column("graph_version", Text, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("status", Text, nullable=False, default="running", index=True),
    Column("outcome", Text),
    Column("reason", Prose, nullable=False, default=""),
    Column("cause", Text),
    Column("topic", Prose),
    Column("rung", Text, nullable=False, default="floor"),
    Column("dollars", Float, nullable=False, default=0),
    Column("created_at", Moment, nullable=False, default=now, index=True),
    Column("finished_at", Moment),
    Column("draft", Prose),
    Column("answers", Json, nullable=False, default=()),
    Column("findings", Json),
    sqlite_autoincrement=True,
)

proposals = Table(
    "proposals",
    metadata,
    Column("id", Id("P"), primary_key=True),
    Column("turn", Id("TN"), nullable=False),
    Column("ticket", Id("T"), nullable=False, index=True),
    Column("revision", Integer, nullable=False),
    Column("status", Text, nullable=False, default="proposed"),
    Column("reviewer", Prose),
    Column("note", Prose, nullable=False, default=""),
    Column("created_at", Moment, nullable=False, default=now),
    Column("decided_at", Moment),
    Column("reply", Prose),
    Index("ix_proposals_queue", "status", "turn", "ticket"),
    Index("ix_proposals_revision", "turn", "revision", unique=True),
    sqlite_autoincrement=True,
)

actions = Table(
    "actions",
    metadata,
    Column("id", Id("A"), primary_key=True),
    Column("proposal", Id("P"), nullable=False, index=True),
    Column("ticket", Id("T"), nullable=False, index=True),
    Column("tool", Text, nullable=False),
    Column("args", Json, nullable=False),
    Column("key", Prose, nullable=False, index=True),
    Column("held_key", Prose, unique=True),  # the key, on the one row that is doing or has done the work
    Column("provider_key", Text),
    Column("status", Text, nullable=False, default="proposed", index=True),
    Column("gated", Prose),
    Column("preview", Prose, nullable=False),
    Column("rule", Prose, nullable=False),
    Column("confirmation", Prose, nullable=False),
    Column("article", Text),
    Column("stakes", Float, nullable=False),
    Column("undoable", Boolean, nullable=False),
    Column("saved", Json),
    Column("result", Json),
    Column("note", Prose, nullable=False, default=""),
    sqlite_autoincrement=True,
)

# Small named values: mailbox cursors, switches, the last health check.
marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Prose, nullable=False),
)

corrections = Table(
    "corrections",
    metadata,
    Column("id", Id("C"), primary_key=True),
    Column("ticket", Id("T"), index=True),
    Column("turn", Id("TN")),
    Column("kind", Text, nullable=False),
    Column("reviewer", Prose, nullable=False),
    Column("topic", Prose),
    Column("label", Prose),
    Column("moves", Json, nullable=False),
    Column("votes_against", Integer, nullable=False, default=0),
    Column("rule", Id("R")),
    Column("created_at", Moment, nullable=False, default=now),
    Column("vector", LargeBinary, nullable=False),
    Column("text", Prose, nullable=False),
    Column("note", Prose, nullable=False, default=""),
    Column("before", Prose, nullable=False, default=""),
    Column("after", Prose, nullable=False, default=""),
    sqlite_autoincrement=True,
)

rules = Table(
    "rules",
    metadata,
    Column("id", Id("R"), primary_key=True),
    Column("effect", Text, nullable=False),
    Column("topic", Prose),
    Column("words", Json, nullable=False, default=()),
    Column("sender", Prose),
    Column("moves", Json, nullable=False, default=()),
    Column("note", Prose, nullable=False, default=""),
    Column("author", Prose),
    Column("enabled", Boolean, nullable=False, default=True),
    Column("switched_by", Prose),
    Column("seen", Boolean, nullable=False, default=False),
    Column("evidence", Json, nullable=False, default=()),
    Column("created_at", Moment, nullable=False, default=now),
    sqlite_autoincrement=True,
)

approved_answers = Table(
    "approved_answers",
    metadata,
    Column("id", Id("AA"), primary_key=True),
    Column("ticket", Id("T")),
    Column("reviewer", Prose, nullable=False),
    Column("question", Prose, nullable=False),
    Column("text", Prose, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("created_at", Moment, nullable=False, default=now),
    sqlite_autoincrement=True,
)

# What outlives a ticket, as hashes: mail not to fetch again, traces still to delete, senders never to file.
tombstones = Table(
    "tombstones",
    metadata,
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False, index=True),
)
