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

-- name: hold_lease
-- Shows the job's other connections, and its workers, that it still has the dataset's lock.
SELECT pg_advisory_xact_lock(%(token)s::bigint);

-- name: wait_for_writers
-- Waits for the transactions that a job which has lost the lock still has open.
SELECT pg_advisory_xact_lock(hashtextextended('zoneclf writers ' || %(dataset)s, 0));

-- name: join_writers
-- Opens each transaction of a job: true if its lease is still held, and then no other job starts before it ends.
SELECT NOT pg_try_advisory_xact_lock_shared(%(token)s::bigint)
FROM pg_advisory_xact_lock_shared(hashtextextended('zoneclf writers ' || %(dataset)s, 0));

-- name: drop_snapshot
-- A query with parameters keeps its snapshot until the next one, which would hold vacuum up for the whole job.
SELECT;

-- name: start
-- Opens a run's record.
INSERT INTO run (dataset, stage, settings) VALUES (%(dataset)s, %(stage)s, %(settings)s::jsonb) RETURNING id;

-- name: hold
-- Marks a run as alive: zoneclf.runs looks for this lock.
SELECT pg_advisory_xact_lock('zoneclf_store.run'::regclass::oid::int, %(run_id)s::int);

-- name: finish
-- Closes a run's record.
UPDATE run SET finished_at = clock_timestamp(), counts = %(counts)s::jsonb, error = %(error)s WHERE id = %(run_id)s;
