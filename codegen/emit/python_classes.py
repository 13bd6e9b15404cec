"""How exported Python turns a classifier's scores into a class and into probabilities."""

BUILTINS = ("max", "sum", "tuple")  # which the code below needs

_FOR_NUMBERS = """\
def _winner(scores):
    numbers = [score for score in scores if not math.isnan(score)]
    return scores.index(max(numbers)) if numbers else 0


def _softmax(scores):
    shares = [1.0 if score == max(scores) else math.exp(score - max(scores)) for score in scores]
    return tuple(share / sum(shares) for share in shares)"""

_FOR_ARRAYS = """\
def _winner(scores):
    scores = np.stack(np.broadcast_arrays(*scores), axis=-1)
    return np.argmax(scores == np.fmax.reduce(scores, axis=-1, keepdims=True), axis=-1)


def _softmax(scores):
    scores = np.stack(np.broadcast_arrays(*scores), axis=-1)
    highest = scores.max(axis=-1, keepdims=True)
    with np.errstate(all="ignore"):
        shares = np.where(scores == highest, 1.0, np.exp(scores - highest))
    return shares / shares.sum(axis=-1, keepdims=True)"""

_FUNCTIONS = '''\
{upper}_CLASSES = {classes!a}


def {name}({parameters}):
    """The place of the class in {upper}_CLASSES. The first of the highest scores wins, and NaN loses."""
    return _winner({scores})


def {name}_probabilities({parameters}):
    """The probability of each class. A NaN score makes them all NaN."""
    return _softmax({scores})'''


def deciding_functions(name: str, parameters: str, classes: tuple[object, ...], arrays: bool) -> list[str]:
    """They call `name_scores`, which for two classes returns only the log-odds of the second."""
    call = f"{name}_scores({parameters})"
    scores = call if len(classes) > 2 else f"(0.0, {call})"
    return [
        _FOR_ARRAYS if arrays else _FOR_NUMBERS,
        _FUNCTIONS.format(
            name=name, upper=name.upper(), parameters=parameters, classes=classes, scores=scores
        ),
    ]
