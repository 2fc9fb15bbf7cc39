-- Passes changes of zones on to their plans, so that a stage finds its work without reading the zones.
CREATE OR REPLACE FUNCTION zoneclf_store.revise_plan() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    revised int[];
    relabelled int[];
BEGIN
    IF TG_OP = 'UPDATE' THEN
        -- Grouped and not joined: a session keeps the plan of its first update, which may have been of one zone.
        SELECT array_agg(DISTINCT plan_id) FILTER (WHERE changed),
               array_agg(DISTINCT plan_id) FILTER (WHERE labels = 1 OR labels = 2 AND (changed OR differ))
        INTO revised, relabelled
        FROM (
            SELECT plan_id, min(revision) <> max(revision) AS changed,
                   count(known_label) AS labels, min(known_label COLLATE "C") <> max(known_label COLLATE "C") AS differ
            FROM (
                SELECT fid, plan_id, revision, known_label FROM zones_before
                UNION ALL
                SELECT fid, plan_id, revision, known_label FROM zones_written
            ) versions
            GROUP BY fid, plan_id
        ) pairs;
    ELSE
        SELECT array_agg(plan_id), array_agg(plan_id) FILTER (WHERE labelled) INTO revised, relabelled
        FROM (
            SELECT plan_id, bool_or(known_label IS NOT NULL) AS labelled
            FROM zones_written GROUP BY plan_id
        ) plans;
    END IF;
    UPDATE plan SET revision = nextval('revision') WHERE id = ANY (revised);
    UPDATE plan SET label_revision = nextval('revision') WHERE id = ANY (relabelled);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER revise_plan_on_insert AFTER INSERT ON zoneclf_store.zone
REFERENCING NEW TABLE AS zones_written FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.revise_plan();

CREATE OR REPLACE TRIGGER revise_plan_on_update AFTER UPDATE ON zoneclf_store.zone
REFERENCING OLD TABLE AS zones_before NEW TABLE AS zones_written FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.revise_plan();

CREATE OR REPLACE TRIGGER revise_plan_on_delete AFTER DELETE ON zoneclf_store.zone
REFERENCING OLD TABLE AS zones_written FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.revise_plan();
