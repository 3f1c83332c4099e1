"""The format version that every pickle of a model, a report or a validator carries."""

FORMAT = 1


def check_format(version: int) -> None:
    if version != FORMAT:
        from pickle import UnpicklingError

        raise UnpicklingError(f"this kubelith reads pickles of format {FORMAT}, not {version}; upgrade it")
