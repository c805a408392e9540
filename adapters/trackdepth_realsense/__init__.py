"""RealSense cameras and their .bag and .db3 recordings, through pyrealsense2."""
