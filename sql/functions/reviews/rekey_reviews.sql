-- Gives decisions on legend entries the entry that their zone now has. Were they left to find it by wording, a renumbered
-- symbol would take its decision along to other ground.
CREATE OR REPLACE FUNCTION zoneclf_store.rekey_reviews(ids bigint[]) RETURNS void
LANGUAGE sql STRICT SECURITY DEFINER SET search_path FROM CURRENT
AS $$
    UPDATE review r SET entry_key = (SELECT entry_key FROM zone WHERE fid = r.fid)
    WHERE id = ANY (ids) AND entry_key IS NOT NULL AND fid IS NOT NULL;
$$;
