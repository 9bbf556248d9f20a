"""Finds the corners of a chessboard or a ChArUco board, also where the picture cuts it off."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import cv2
import numpy as np

from sport_core.camera import Floats
from sport_core.pictures import Picture, Pixels, resized
from sport_core.threads import side_by_side

GLANCED_WIDTH_PX, SEARCHED_WIDTH_PX = 640, 1600
SMALLEST_PART, RIM_PX = (4, 4), 8
MOST_TAPER = 0.4  # from one square's size to the next, in logarithms
FEWEST_CORNERS, FEWEST_MARKERS = 12, 6
# Each of these holds the smaller dictionaries of its kind.
DICTIONARIES = ("4X4_1000", "5X5_1000", "6X6_1000", "7X7_1000", "ARUCO_ORIGINAL", "APRILTAG_36h11")
MARKER_SHARE = 0.7  # of a square; only the first guess of each corner depends on it


class View(NamedTuple):
    """Corners on the board, in squares from any of them, and in the picture."""

    name: str
    board: Floats
    pixels: Floats


class BoardFinder:
    """A ChArUco board is known by its markers, and its size may count squares or inner corners."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._charuco: Any = None
        self._plain = False

    def find_all(self, pictures: Iterator[tuple[str, Picture]]) -> Iterator[tuple[str, Picture, View | None]]:
        """One by one until the kind of board is known, and then side by side."""

        def search(named: tuple[str, Picture]) -> tuple[str, Picture, View | None]:
            return *named, self.find(named[0], named[1].gray)

        while not (self._plain or self._charuco) and (named := next(pictures, None)):
            yield search(named)
        # A ChArUco detector is not known to be safe on several threads.
        yield from side_by_side(search, pictures) if self._plain else map(search, pictures)

    def find(self, name: str, gray: Pixels) -> View | None:
        if not (self._plain or self._charuco):
            self._charuco = self._recognise_charuco(gray)
        found = _charuco_corners(self._charuco, gray) if self._charuco else self._chessboard(gray)
        if (
            found is None
            or len(found[0]) < FEWEST_CORNERS
            or np.linalg.matrix_rank(found[0] - found[0][0]) < 2
        ):
            return None
        return View(name, *found)

    def _recognise_charuco(self, gray: Pixels) -> Any:
        aruco: Any = cv2.aruco
        dictionaries = [aruco.getPredefinedDictionary(getattr(aruco, f"DICT_{n}")) for n in DICTIONARIES]
        counts = [len(aruco.ArucoDetector(each).detectMarkers(gray)[0]) for each in dictionaries]
        if max(counts) < FEWEST_MARKERS:
            return None
        candidates = []
        for size, more, legacy in product((self._size, self._size[::-1]), (0, 1), (False, True)):
            squares = size[0] + more, size[1] + more
            board = aruco.CharucoBoard(squares, 1.0, MARKER_SHARE, dictionaries[counts.index(max(counts))])
            board.setLegacyPattern(legacy)
            candidates.append(aruco.CharucoDetector(board))
        counts = [
            0 if (found := _charuco_corners(each, gray)) is None else len(found[0]) for each in candidates
        ]
        return candidates[counts.index(max(counts))] if max(counts) >= FEWEST_CORNERS else None

    def _chessboard(self, gray: Pixels) -> tuple[Floats, Floats] | None:
        height, width = gray.shape
        for grid in _grids(gray, self._size):
            pitches_px = [np.linalg.norm(np.diff(grid, axis=axis), axis=2) for axis in (0, 1)]
            # Tiles are grids too, and the search for a part may skip a row.
            fits = (np.sort(grid.shape[:2]) <= np.sort(self._size)).all()
            if fits and all(
                np.abs(np.diff(np.log(pitches_px[a]), axis=a)).max() < MOST_TAPER for a in (0, 1)
            ):
                self._plain |= grid.size == 2 * np.prod(self._size)
                pixels = grid.reshape(-1, 2)
                board = np.indices(grid.shape[:2])[::-1].reshape(2, -1).T.astype(float)
                inside = ((pixels > RIM_PX) & (pixels < (width - RIM_PX, height - RIM_PX))).all(axis=1)
                return board[inside], _refined(gray, pixels[inside], min(map(np.min, pitches_px)))
        return None


def _grids(gray: Pixels, size: tuple[int, int]) -> Iterator[Floats]:
    """The first that is sound ends the search: so cheap ways first, and parts, which can be wrong, last."""
    cv2.setRNGSeed(0)  # the thorough search draws at random
    widths_px = sorted({min(width_px, max(gray.shape)) for width_px in (GLANCED_WIDTH_PX, SEARCHED_WIDTH_PX)})
    ways = [(_glanced, widths_px[0]), *product([_whole], widths_px), *product([_parts], widths_px[::-1])]
    for search, width_px in ways:
        shrink = width_px / max(gray.shape)
        small = resized(gray, (round(gray.shape[1] * shrink), round(gray.shape[0] * shrink)))
        for grid in search(small, size):
            yield (grid + 0.5) * np.divide(gray.shape, small.shape)[::-1] - 0.5


def _glanced(gray: Pixels, size: tuple[int, int]) -> Iterator[Floats]:
    """Finds most whole boards, in a fifth of the time."""
    flags = cv2.CALIB_CB_FAST_CHECK | cv2.CALIB_CB_ADAPTIVE_THRESH
    found, corners = cv2.findChessboardCorners(gray, size, flags=flags)
    if found:
        yield np.asarray(corners, float).reshape(*size[::-1], 2)


def _whole(gray: Pixels, size: tuple[int, int], flags: int = 0) -> Iterator[Floats]:
    found, corners, places = cv2.findChessboardCornersSBWithMeta(gray, size, cv2.CALIB_CB_EXHAUSTIVE | flags)
    if found:
        yield np.asarray(corners, float).reshape(*places.shape, 2)


def _parts(gray: Pixels, size: tuple[int, int]) -> Iterator[Floats]:
    """Any part; if that one is refused, ever smaller ones."""
    for any_part in _whole(gray, SMALLEST_PART, cv2.CALIB_CB_LARGER):
        yield any_part
        for less in range(1, 6):
            if min(part := (size[0] - less // 2, size[1] - (less + 1) // 2)) > 2:
                yield from _whole(gray, part, cv2.CALIB_CB_LARGER)


def _refined(gray: Pixels, pixels: Floats, pitch_px: float) -> Floats:
    if not len(pixels):
        return pixels
    reach_px = int(np.clip(pitch_px / 3, 2, 15))
    until = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 1e-3
    corners = cv2.cornerSubPix(
        gray, pixels.astype(np.float32).reshape(-1, 1, 2), (reach_px,) * 2, (-1, -1), until
    )
    return np.asarray(corners, float).reshape(-1, 2)


def _charuco_corners(detector: Any, gray: Pixels) -> tuple[Floats, Floats] | None:
    corners, numbers, *_ = detector.detectBoard(gray)
    if numbers is None or not len(numbers):
        return None
    board = np.asarray(detector.getBoard().getChessboardCorners(), float)[numbers.ravel(), :2]
    return board, np.asarray(corners, float).reshape(-1, 2)
