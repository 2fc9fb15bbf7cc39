"""Finds the zones whose symbol or text an update only corrects, so that what people decided about them stays."""

from zoneclf.db import Row, Transaction


def mark(tx: Transaction, plan_id: int) -> None:
    """Mark them among the pairs of an update."""
    if not (changes := tx.rows("corrections.candidates", plan_id=plan_id)):
        return
    from zoneclf.knowledge import corrections

    def is_respelled(change: Row) -> bool:
        texts = change["old_text"], change["new_text"]
        return not change["text_differs"] or (change["is_replaced"] and corrections.is_corrected_text(*texts))

    changes = list(filter(is_respelled, changes))
    replaced = [_symbols(change) for change in changes if change["symbol_differs"] and change["is_replaced"]]
    (plan,) = tx.rows("corrections.symbols", plan_id=plan_id)
    corrected = corrections.corrected_symbols(replaced, plan["symbols"], plan["place"])
    is_numbered = corrections.has_serial_numbers(plan["symbols"])
    fids = [
        fid
        for change in changes
        if not change["symbol_differs"]
        or (change["is_replaced"] and _symbols(change) in corrected)
        or (is_numbered and change["is_alone"] and corrections.is_renumbered(*_symbols(change)))
        for fid in change["fids"]
    ]
    tx.run("corrections.mark", fids=fids)


def _symbols(change: Row) -> tuple[str, str]:
    return change["old_symbol"], change["new_symbol"]
