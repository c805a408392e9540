import time

from trackdepth_mediapipe import BodyTracker

import trackdepth as td

with BodyTracker() as tracker, td.Live("synthetic", tracker=tracker) as live:  # or "kinect:0", "realsense:0"
    while live.is_running:  # your game's loop
        for body in live.bodies_at(live.now() + 0.011):  # at display time; never blocks
            print(body.position("right_wrist"))  # metres
        time.sleep(1 / 60)
