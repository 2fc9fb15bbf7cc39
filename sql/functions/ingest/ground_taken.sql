-- The parts of a piece of ground that zones have just lost, from the temporary table `lost` of an update.
-- It stops once the whole piece is accounted for, or zones that lie in a heap would all be cut with one another.
CREATE OR REPLACE FUNCTION zoneclf_store.ground_taken(gained geometry) RETURNS TABLE (old_fid bigint, piece geometry)
LANGUAGE plpgsql SET search_path FROM CURRENT
AS $$
DECLARE
    unexplained float8 := ST_Area(gained) * 0.99999;
    loser geometry;
BEGIN
    FOR old_fid, loser IN SELECT l.fid, l.geom FROM pg_temp.lost l WHERE l.geom && gained LOOP
        CONTINUE WHEN NOT ST_Intersects(gained, loser);
        piece := ST_CollectionExtract(ST_Intersection(gained, loser), 3);
        RETURN NEXT;
        unexplained := unexplained - ST_Area(piece);
        EXIT WHEN unexplained <= 0;
    END LOOP;
END $$;
