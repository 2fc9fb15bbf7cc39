-- Whether a decision about an earlier wording still fits a zone. A part that either side lacks contradicts nothing, a
-- passage may have been cut longer or shorter, and a new symbol over the same text is a correction,
-- unless that text is a stock phrase.
CREATE OR REPLACE FUNCTION zoneclf_store.wording_holds(symbol text, map_text text, supplied_text text, z zoneclf_store.zone)
RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN zoneclf_store.reads_alike(map_text, z.map_text) IS NOT false
   AND zoneclf_store.is_same_passage(supplied_text, z.supplied_text) IS NOT false
   AND (
       zoneclf_store.reads_alike(symbol, z.symbol) IS NOT false
       OR (zoneclf_store.reads_alike(map_text, z.map_text) OR supplied_text = z.supplied_text) IS true AND NOT zoneclf_store.is_stock_text(z)
   );
