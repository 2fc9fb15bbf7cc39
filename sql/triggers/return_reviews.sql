-- A zone that vanished and comes back under its id gets its review back.
CREATE OR REPLACE FUNCTION zoneclf_store.return_reviews() RETURNS trigger
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
BEGIN
    IF EXISTS (SELECT FROM review WHERE fid IS NULL) THEN
        WITH returned AS (
            UPDATE review SET fid = pairs.fid
            FROM (
                SELECT DISTINCT ON (z.fid) z.fid, r.id, count(*) OVER (PARTITION BY r.id) AS claimants
                FROM review r JOIN added z USING (dataset, plan, zone_id)
                WHERE r.fid IS NULL
                ORDER BY z.fid, r.reviewed_at DESC
            ) pairs
            WHERE review.id = pairs.id AND claimants = 1
            RETURNING review.*
        )
        UPDATE zone z
        SET reviewed_label = r.label, review_outdated = (r.symbol, r.text_hash) IS DISTINCT FROM (z.symbol, z.text_hash)
        FROM returned r WHERE z.fid = r.fid;
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER return_reviews AFTER INSERT ON zoneclf_store.zone
REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION zoneclf_store.return_reviews();
