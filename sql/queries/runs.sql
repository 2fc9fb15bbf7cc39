-- name: never_time_out
-- The transaction that holds a job's locks is idle for as long as the job works.
SELECT set_config(name, '0', true) FROM pg_settings
WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout', 'statement_timeout', 'lock_timeout');

-- name: try_lock_dataset
-- Takes the dataset's lock if it is free.
SELECT pg_try_advisory_xact_lock(hashtextextended('zoneclf dataset ' || %(dataset)s, 0));

-- name: lock_dataset
-- Waits for the dataset's lock.
SELECT pg_advisory_xact_lock(hashtextextended('zoneclf dataset ' || %(dataset)s, 0));

-- name: start
-- Opens a run's record.
INSERT INTO run (dataset, stage, settings) VALUES (%(dataset)s, %(stage)s, %(settings)s::jsonb) RETURNING id;

-- name: hold
-- Marks a run as alive: zoneclf.runs looks for this lock.
SELECT pg_advisory_xact_lock('zoneclf_store.run'::regclass::oid::int, %(run_id)s::int);

-- name: finish
-- Closes a run's record.
UPDATE run SET finished_at = clock_timestamp(), counts = %(counts)s::jsonb, error = %(error)s WHERE id = %(run_id)s;
