"""Legend entries, decisions that stay on their ground, overlays and rezonings."""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry
from sqlalchemy.dialects.postgresql import JSONB

revision, down_revision = "0003", "0002"

SCHEMA = "zoneclf_store"
ENTRY_KEY = (
    "md5(coalesce(nullif(region, plan), '') || chr(31) || coalesce(symbol, '') || chr(31) || coalesce(name, '')"
    " || chr(31) || coalesce(map_text || ' ' || supplied_text, map_text, supplied_text, ''))::uuid"
)

# A review whose zone has changed or gone keeps only the hash of its text, as that is all that was stored.
PLACE_REVIEWS = """
UPDATE review r SET plan_id = p.id FROM plan p WHERE (p.dataset, p.name) = (r.dataset, r.plan);

UPDATE review r
SET region = z.region, ground = coalesce(z.geom, z.line_geom, z.point_geom),
    outline = md5(ST_AsBinary(coalesce(z.geom, z.line_geom, z.point_geom)))::uuid
FROM zone z WHERE z.fid = r.fid;

UPDATE review r SET name = z.name, map_text = z.map_text, supplied_text = z.supplied_text
FROM zone z WHERE z.fid = r.fid AND z.text_hash = r.text_hash;

UPDATE plan SET label_revision = nextval('revision') WHERE id IN (SELECT plan_id FROM zone WHERE review_outdated);

UPDATE zone z SET review_outdated = false FROM review r WHERE r.fid = z.fid AND z.review_outdated AND r.text_hash = z.text_hash;

UPDATE zone SET reviewed_label = NULL, mapped_class = NULL WHERE review_outdated;
"""

# Ids are compared as a spreadsheet leaves them, unless the map has the very one.
ANCHOR_ROWS = r"""
INSERT INTO row_anchor (file_id, number, fid, symbol, map_text)
SELECT file_id, number, fid, symbol, map_text
FROM (
    SELECT r.file_id, r.number, z.fid, z.symbol, z.map_text,
           rank() OVER (PARTITION BY r.file_id, r.number ORDER BY z.zone_id = r.zone_id DESC) AS place
    FROM supplied_row r
    JOIN supplied_file f ON f.id = r.file_id
    JOIN zone z ON z.plan_id = f.plan_id
     AND regexp_replace(lower(z.zone_id), '\s|^''?0+|[.,]0+$', '', 'g') = regexp_replace(lower(r.zone_id), '\s|^''?0+|[.,]0+$', '', 'g')
    WHERE lower(z.region) = lower(coalesce(nullif(f.named_region, ''), r.region, z.region))
      AND (r.label IS NULL OR z.supplied_label IS NOT NULL) AND (r.text IS NULL OR z.fid IN (SELECT fid FROM passage))
) found
WHERE place = 1
"""

# A district that has its text from another file is left out, and is looked up when it is next needed.
KEEP_PASSAGES = r"""
UPDATE supplied_file f
SET passages = (
    SELECT jsonb_agg(result)
    FROM (
        SELECT DISTINCT ON (z.symbol, district) jsonb_build_array(z.symbol, district, CASE WHEN p.fid IS NOT NULL THEN
                   jsonb_build_array(concat_ws(' ', z.map_text, z.supplied_text), p.document, p.page, p.section, p.matched_by, p.confidence)
               END) AS result
        FROM zone z LEFT JOIN passage p USING (fid), coalesce(z.name, CASE WHEN length(z.map_text) <= 120 THEN z.map_text END) AS district
        WHERE z.plan_id = f.plan_id AND f.named_region IN ('', z.region)
          AND (p.fid IS NULL OR p.document = regexp_replace(f.path, '.*[/\\]', ''))
        ORDER BY z.symbol, district, p.fid
    ) districts
)
WHERE lines IS NOT NULL
"""


def shape(kind: str = "GEOMETRY") -> Geometry:
    return Geometry(kind, 4326, spatial_index=False)


def flag(name: str, comment: str | None = None) -> sa.Column:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false(), comment=comment)


def new_columns() -> dict[str, list[sa.Column]]:
    return {
        "plan": [
            sa.Column(
                "source_digest",
                sa.Text,
                comment="Of the file's content alone, to know it after a move and to see an edit.",
            ),
            sa.Column(
                "reading", JSONB, comment="How the source was read: fields, layer, filter, encoding, coordinate system."
            ),
            sa.Column(
                "overlay_choices",
                JSONB,
                comment="The symbols and names that options have set (true) or unset as overlays.",
            ),
            flag("mostly_overlays", "Its wordings may name overlays, which they are if other plans lie beneath."),
        ],
        "zone": [
            flag("cannot_tell", "A reviewer looked, and could not name a class."),
            sa.Column("map_overlay", sa.Boolean, comment="What the map's standard or overlay field says."),
            sa.Column("found_overlay", sa.Boolean, comment="What an option says, else the wording or the geometry."),
            sa.Column("found_overlay_by", sa.Text),
            sa.Column("reviewed_overlay", sa.Boolean),
            sa.Column("first_key", sa.Uuid, comment="What lasting_key gave before the zone first changed."),
        ],
        "review": [
            sa.Column(
                "plan_id",
                sa.Integer,
                sa.ForeignKey(f"{SCHEMA}.plan.id", name="review_plan_id_fkey", ondelete="SET NULL"),
            ),
            sa.Column(
                "entry_key", sa.Uuid, comment="Set if it is about a whole legend entry, of which fid is then one zone."
            ),
            sa.Column("outline", sa.Uuid, comment="A hash of the zone's geometry when the review last applied to it."),
            *(sa.Column(name, sa.Text) for name in ("region", "name", "map_text", "supplied_text")),
            sa.Column(
                "ground", shape(), comment="The zone's geometry, or a point on each of the entry's largest zones."
            ),
            sa.Column(
                "revision", sa.BigInteger, nullable=False, server_default=sa.text(f"nextval('{SCHEMA}.revision')")
            ),
            flag("cannot_tell"),
            sa.Column("overlay", sa.Boolean),
        ],
        "supplied_file": [
            sa.Column(
                "passages", JSONB, comment="A document's result for each district: symbol, name, and passage or null."
            ),
            sa.Column("file_digest", sa.Text, comment="Of the file's bytes, to see an edit."),
            sa.Column("encoding", sa.Text),
        ],
    }


def index_labelled_texts(label: str) -> None:
    op.execute(f"DROP INDEX IF EXISTS {SCHEMA}.zone_labelled_text_idx")
    op.execute(
        f"CREATE INDEX zone_labelled_text_idx ON {SCHEMA}.zone (dataset, text_hash, fid) WHERE {label} IS NOT NULL"
    )


def upgrade() -> None:
    for table, columns in new_columns().items():
        for column in columns:
            op.add_column(table, column, schema=SCHEMA)
    op.execute(f"""
        ALTER TABLE {SCHEMA}.review DROP CONSTRAINT review_fid_key, ALTER label DROP NOT NULL,
            ADD CONSTRAINT review_says_one_thing CHECK (num_nonnulls(label, nullif(cannot_tell, false), overlay) <= 1);
        DROP INDEX {SCHEMA}.review_dataset_plan_idx;
        CREATE INDEX review_fid_idx ON {SCHEMA}.review (fid);
        CREATE INDEX review_plan_id_entry_key_idx ON {SCHEMA}.review (plan_id, entry_key);
        COMMENT ON TABLE {SCHEMA}.review IS
            'A person''s decision about a wording on a piece of ground. It applies while both hold, and outlives them.';
        COMMENT ON COLUMN {SCHEMA}.review.whole_group IS 'The next decision on the legend entry replaces it.';
    """)
    op.execute(PLACE_REVIEWS)

    # One statement, as each generated column that is added on its own would rewrite the table.
    op.execute(f"""
        ALTER TABLE {SCHEMA}.zone
            ADD known_label text GENERATED ALWAYS AS (coalesce(reviewed_label, supplied_label, map_label)) STORED,
            ADD overlay boolean NOT NULL GENERATED ALWAYS AS (coalesce(reviewed_overlay, found_overlay, map_overlay, false)) STORED,
            ADD entry_key uuid NOT NULL GENERATED ALWAYS AS ({ENTRY_KEY}) STORED;
        COMMENT ON COLUMN {SCHEMA}.zone.known_label IS 'The label that wins, in the views and in training.';
        COMMENT ON COLUMN {SCHEMA}.zone.overlay IS 'It adds rules on top of base zones, and takes no ground from them.';
        COMMENT ON COLUMN {SCHEMA}.zone.entry_key IS 'The zones of a plan that share this key are one legend entry.';
        COMMENT ON COLUMN {SCHEMA}.zone.reviewed_label IS 'From the zone''s own review, else from its legend entry''s.';
        COMMENT ON COLUMN {SCHEMA}.zone.review_outdated IS 'It was reviewed only under an earlier wording.';
    """)
    index_labelled_texts("known_label")

    op.create_table(
        "row_anchor",
        sa.Column("file_id", sa.Integer, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("fid", sa.BigInteger, nullable=False),
        sa.Column("symbol", sa.Text),
        sa.Column("map_text", sa.Text),
        sa.Column("ground", shape(), comment="Set once the zone is gone or cut."),
        sa.ForeignKeyConstraint(
            ["file_id"], [f"{SCHEMA}.supplied_file.id"], name="row_anchor_file_id_fkey", ondelete="CASCADE"
        ),
        sa.Index("row_anchor_file_id_idx", "file_id"),
        schema=SCHEMA,
        comment="The zone that a row with a zone id first meant, as it then read. The row stays with it when ids change.",
    )
    op.execute(ANCHOR_ROWS)
    op.execute(KEEP_PASSAGES)

    op.create_table(
        "zone_change",
        sa.Column("id", sa.BigInteger, sa.Identity(), nullable=False),
        sa.Column("plan_id", sa.Integer, nullable=False),
        sa.Column("region", sa.Text, nullable=False),
        sa.Column("changed_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
        sa.Column("valid_from", sa.Date),
        *(sa.Column(f"{side}_{what}", sa.Text) for side in ("old", "new") for what in ("symbol", "name", "class")),
        sa.Column(
            "new_fid", sa.BigInteger, comment="The zone whose class is the new one, until it changes again or goes."
        ),
        sa.Column(
            "reworded",
            sa.Boolean,
            nullable=False,
            comment="Only the text changed: it is a rezoning if the class changed too.",
        ),
        sa.Column("area_m2", sa.Double, nullable=False),
        sa.Column("geom", shape("MULTIPOLYGON"), nullable=False),
        sa.PrimaryKeyConstraint("id", name="zone_change_pkey"),
        sa.ForeignKeyConstraint(
            ["plan_id"], [f"{SCHEMA}.plan.id"], name="zone_change_plan_id_fkey", ondelete="CASCADE"
        ),
        sa.Index("zone_change_plan_id_idx", "plan_id"),
        sa.Index("zone_change_geom_idx", "geom", postgresql_using="gist"),
        schema=SCHEMA,
        comment="A piece of ground that an update of its plan gave another wording.",
    )


def downgrade() -> None:
    """Keep the class that each zone has by review. The earlier schema has no place for the other decisions."""
    op.execute("""
        INSERT INTO review (dataset, fid, plan, zone_id, symbol, text_hash, label, whole_group, reviewed_by, database_role, reviewed_at)
        SELECT z.dataset, z.fid, z.plan, z.zone_id, z.symbol, z.text_hash, r.label, true, r.reviewed_by, r.database_role, r.reviewed_at
        FROM review r JOIN zone z USING (plan_id, entry_key) WHERE r.label = z.reviewed_label;
        DELETE FROM review WHERE entry_key IS NOT NULL OR label IS NULL;
        UPDATE review SET fid = NULL WHERE fid IS NOT NULL AND id NOT IN (
            SELECT DISTINCT ON (fid) id FROM review r JOIN zone z USING (fid) WHERE r.label = z.reviewed_label ORDER BY fid, whole_group
        );
        UPDATE zone SET review_outdated = false WHERE review_outdated;
    """)
    op.drop_table("zone_change", schema=SCHEMA)
    op.drop_table("row_anchor", schema=SCHEMA)
    op.execute(f"ALTER TABLE {SCHEMA}.zone DROP known_label, DROP overlay, DROP entry_key")
    index_labelled_texts("coalesce(reviewed_label, supplied_label, map_label)")
    for table, columns in new_columns().items():
        for column in columns:
            op.drop_column(table, column.name, schema=SCHEMA)
    op.execute(f"""
        DROP INDEX {SCHEMA}.review_fid_idx;
        ALTER TABLE {SCHEMA}.review ADD CONSTRAINT review_fid_key UNIQUE (fid), ALTER label SET NOT NULL;
        CREATE INDEX review_dataset_plan_idx ON {SCHEMA}.review (dataset, plan) WHERE fid IS NULL;
    """)
