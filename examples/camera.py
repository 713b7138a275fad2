"""Follow an object in a camera's picture, in the loop that a user of cv2.TrackerCSRT has.

    python examples/camera.py [CAMERA_NUMBER | VIDEO] [--box X Y W H] [--no-window]

Drag a box and press Enter; Esc or Q ends it. The window needs OpenCV: pip install ".[opencv]".
"""

import argparse

import cv2

import lassotrack

WINDOW = "lassotrack"
GREEN, RED = (110, 235, 70), (95, 95, 255)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", nargs="?", default="0", help="a camera's number, or a video")
    parser.add_argument("--box", nargs=4, type=float, metavar=("X", "Y", "W", "H"))
    parser.add_argument("--no-window", action="store_true", help="only print the boxes")
    arguments = parser.parse_args()
    if arguments.no_window and not arguments.box:
        parser.error("--no-window needs --box")

    source = arguments.source
    capture = cv2.VideoCapture(int(source) if source.isdecimal() else source)
    ok, frame = capture.read()
    if not ok:
        parser.error(f"no picture comes from {source}")

    tracker = lassotrack.create()
    try:
        tracker.init(frame, arguments.box or cv2.selectROI(WINDOW, frame))
    except ValueError as error:
        parser.error(str(error))

    while True:
        ok, frame = capture.read()
        if not ok:
            break
        result = tracker.update(frame)
        x, y, w, h = map(round, result.box)
        print(x, y, w, h, f"{result.confidence:.2f}", "visible" if result.visible else "lost")
        if not arguments.no_window:
            cv2.rectangle(frame, (x, y), (x + w, y + h), GREEN if result.visible else RED, 2)
            cv2.imshow(WINDOW, frame)
            if cv2.waitKey(1) & 0xFF in (27, ord("q")):
                break
    capture.release()


if __name__ == "__main__":
    main()
