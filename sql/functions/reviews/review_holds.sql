-- Whether a review still fits a zone's wording. A review from before texts were stored may have only their hash.
CREATE OR REPLACE FUNCTION zoneclf_store.review_holds(r review, z zoneclf_store.zone) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN r.text_hash = z.text_hash THEN zoneclf_store.reads_alike(r.symbol, z.symbol) IS NOT false OR NOT zoneclf_store.is_stock_text(z)
    WHEN r.text_hash IS NOT NULL AND r.map_text IS NULL AND r.supplied_text IS NULL THEN false
    ELSE zoneclf_store.wording_holds(r.symbol, r.map_text, r.supplied_text, z)
END;
