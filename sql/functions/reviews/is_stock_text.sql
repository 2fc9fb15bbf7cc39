-- Whether a zone's text says nothing about its own district, as zones of its region with two other codes have it too.
-- A code is a symbol's letters. Some of the zones with that text are enough to tell.
CREATE OR REPLACE FUNCTION zoneclf_store.is_stock_text(z zoneclf_store.zone) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path FROM CURRENT
AS $$
BEGIN
    RETURN (
        SELECT count(DISTINCT code) >= 2
        FROM (
            SELECT symbol FROM zone WHERE (dataset, text_hash, plan_id, region) = (z.dataset, z.text_hash, z.plan_id, z.region) ORDER BY fid LIMIT 100
        ) others, lower(regexp_replace(symbol, '[\W\d_]', '', 'g')) AS code
        WHERE code <> lower(regexp_replace(z.symbol, '[\W\d_]', '', 'g'))
    );
END $$;
