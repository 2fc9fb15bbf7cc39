-- Ends every upgrade. The rights follow from rules, so a new table, view or function needs no grant of its own.
CREATE OR REPLACE FUNCTION zoneclf_store.grant_rights() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    prefix text := zoneclf_store.role_prefix();
    ours oid[] := ARRAY['zoneclf'::regnamespace, 'zoneclf_store'::regnamespace];
    statement text;
BEGIN
    FOR statement IN
        SELECT format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', oid::regprocedure) FROM pg_proc WHERE pronamespace = ANY (ours) AND prosecdef
    LOOP
        EXECUTE statement;
    END LOOP;
    IF prefix IS NULL THEN
        RETURN;
    END IF;

    -- The admin role owns everything, so that any of its members can upgrade, and no function runs as a superuser.
    -- Functions that run as their owner are everyone's if they only read, else the reviewers' if they are public, else the jobs'.
    -- A view with an INSTEAD OF trigger stores reviews.
    FOR statement IN
        SELECT format('ALTER TABLE %s OWNER TO %s_admin', oid::regclass, prefix) FROM pg_class c
        WHERE relnamespace = ANY (ours) AND relkind IN ('r', 'v', 'S') AND pg_get_userbyid(relowner) <> prefix || '_admin'
          AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (c.tableoid, c.oid) AND deptype IN ('a', 'i'))
        UNION ALL
        SELECT format('ALTER ROUTINE %s OWNER TO %s_admin', oid::regprocedure, prefix) FROM pg_proc WHERE pronamespace = ANY (ours)
        UNION ALL
        SELECT format('GRANT EXECUTE ON ROUTINE %s TO %s_%s', oid::regprocedure, prefix, member)
        FROM pg_proc, unnest(ARRAY['jobs', 'reviewer', 'reader']) AS member
        WHERE pronamespace = ANY (ours) AND prosecdef AND prorettype <> 'trigger'::regtype
          AND (provolatile <> 'v' OR member = CASE pronamespace WHEN ours[1] THEN 'reviewer' ELSE 'jobs' END)
        UNION ALL
        SELECT format('GRANT UPDATE ON %s TO %s_reviewer', oid::regclass, prefix) FROM pg_class
        WHERE relnamespace = ours[1] AND relkind = 'v' AND relhastriggers
    LOOP
        EXECUTE statement;
    END LOOP;

    EXECUTE format($rights$
        GRANT USAGE ON SCHEMA zoneclf, zoneclf_store TO %1$s_reader, %1$s_reviewer, %1$s_jobs;
        GRANT SELECT ON ALL TABLES IN SCHEMA zoneclf, zoneclf_store TO %1$s_reader, %1$s_reviewer, %1$s_jobs;
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA zoneclf_store TO %1$s_jobs;
        GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA zoneclf_store TO %1$s_jobs;
        REVOKE INSERT, UPDATE, DELETE ON installation, alembic_version, review FROM %1$s_jobs;
        REVOKE DELETE ON dataset, model, run FROM %1$s_jobs;
    $rights$, prefix);
END $$;
