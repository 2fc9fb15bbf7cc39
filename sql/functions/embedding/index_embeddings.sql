-- Builds an encoder's HNSW index, if it has none. It runs as the table's owner, which a job's role is not.
CREATE OR REPLACE FUNCTION zoneclf_store.index_embeddings(encoder_id int) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path FROM CURRENT
SET maintenance_work_mem = '1GB'  -- only a ceiling: a graph that outgrows it is built many times more slowly
SET max_parallel_maintenance_workers = 0  -- they would claim all of that as shared memory, which containers lack
AS $$
DECLARE
    index_name text := 'embedding_hnsw_' || encoder_id;
    dimension int := (SELECT dimension FROM encoder WHERE id = encoder_id);
BEGIN
    IF to_regclass(index_name) IS NULL AND dimension IS NOT NULL THEN
        LOCK embedding IN SHARE ROW EXCLUSIVE MODE;  -- a second builder waits here; readers go on
        EXECUTE format(
            'CREATE INDEX IF NOT EXISTS %I ON embedding USING hnsw (%s halfvec_cosine_ops) WHERE encoder_id = %s',
            index_name, zoneclf_store.index_key('vector', dimension), encoder_id
        );
    END IF;
END $$;
