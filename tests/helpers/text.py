"""Line-oriented test data, independent of the package's readers and writers."""


def read_lines(path):
    return path.read_bytes().decode().split("\n")[:-1]


def join_lines(lines):
    return "".join(line + "\n" for line in lines)


def write_lines(path, lines):
    """Write `lines` as UTF-8, creating the parent directories, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(join_lines(lines).encode())
    return path


def count_exact_matches(hypotheses, references):
    return sum(h == r for h, r in zip(hypotheses, references, strict=True))
