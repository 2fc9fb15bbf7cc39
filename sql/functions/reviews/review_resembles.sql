-- Whether a zone has a review's symbol or text. A review moves to other zones only then: that nothing contradicts it is too little.
CREATE OR REPLACE FUNCTION zoneclf_store.review_resembles(r review, z zoneclf_store.zone) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (
    r.text_hash = z.text_hash OR zoneclf_store.reads_alike(r.symbol, z.symbol) OR zoneclf_store.reads_alike(r.map_text, z.map_text)
    OR r.supplied_text = z.supplied_text OR num_nonnulls(r.symbol, r.text_hash, z.symbol, z.text_hash) = 0
) IS true;
