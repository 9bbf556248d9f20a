"""Rendered photos of calibration boards, and OpenCV's plain way of calibrating from a chessboard."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation


def chessboard():
    return np.kron(np.indices((7, 10)).sum(axis=0) % 2 * 255, np.ones((80, 80))).astype(np.uint8)


def photos(camera, board, count, slant_deg=35, spread=0.3):
    """Of a printed board that is one unit wide."""
    random, (width, height) = np.random.default_rng(1), camera.size
    grid = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
    rays = np.column_stack([camera.rays(grid), np.ones(width * height)])
    zoom, printed = camera.fx_px * 640 / width, cv2.GaussianBlur(board, None, 1.5)
    for _ in range(count):
        turn = Rotation.from_euler("xyz", random.uniform(-slant_deg, slant_deg, 3), degrees=True).as_matrix()
        far = random.uniform(0.8, 1.1) * zoom / 330
        place = far * np.append(random.uniform(-spread, spread, 2) * 500 / zoom, 1)
        on_board = (rays * (place @ turn[:, 2] / (rays @ turn[:, 2]))[:, None] - place) @ turn[:, :2]
        at_px = (on_board * board.shape[1] + np.divide(board.shape[::-1], 2)).reshape(height, width, 2)
        yield cv2.remap(printed, at_px.astype(np.float32), None, cv2.INTER_LINEAR, borderValue=255)


def plain_calibration(files, size):
    """The number of views that were used, their error in pixels, and the camera matrix."""
    seen = []
    for gray in (cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) for file in files):
        found, corners = cv2.findChessboardCorners(gray, (9, 6))
        seen += [cv2.cornerSubPix(gray, corners, (11, 11), (-1, -1), (3, 30, 0.001))] if found else []
    board = np.float32([(x, y, 0) for y in range(6) for x in range(9)])
    return len(seen), *cv2.calibrateCamera([board] * len(seen), seen, size, None, None)[:2]
