# A colour image and the depth registered to it, at one size.
# Either the two raw images or the two compressed ones are filled.

# The colour image's stamp, and the camera's optical frame
std_msgs/Header header

# Of these images. The distortion is empty if they are rectified.
sensor_msgs/CameraInfo camera_info

# rgb8
sensor_msgs/Image color
# 16UC1 millimetres, 0 where nothing was measured
sensor_msgs/Image depth

# JPEG
sensor_msgs/CompressedImage compressed_color
# PNG, in image_transport's compressedDepth format
sensor_msgs/CompressedImage compressed_depth
