/* A stand-in for libk4abt 1.1, on top of the real libk4a. It tracks nobody: it checks what it is given, counts handles,
 * and hangs 32 joints on the middle of whatever is nearer than 2 m. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int orientation, mode; int32_t gpu; const char *model; } config_t;
typedef struct { float xyz[3], wxyz[4]; int confidence; } joint_t;
typedef struct { joint_t joints[32]; } skeleton_t;
typedef struct { float pose[12]; int type; unsigned count; float lens[15]; int width, height; float radius; } camera_t;
typedef struct { camera_t depth, color; float poses[4][4][12]; int depth_mode, color_resolution; } calibration_t;
typedef struct { void *capture; uint64_t time; uint32_t people; float middle[3]; } frame_t;

_Static_assert(sizeof(config_t) == 24 && offsetof(config_t, model) == 16, "k4abt_tracker_configuration_t");
_Static_assert(sizeof(joint_t) == 32 && sizeof(skeleton_t) == 1024, "k4abt_skeleton_t");
_Static_assert(sizeof(calibration_t) == 1032, "k4a_calibration_t");

void k4a_capture_reference(void *), k4a_capture_release(void *), k4a_image_release(void *);
void *k4a_capture_get_depth_image(void *), *k4a_capture_get_ir_image(void *);
int k4a_image_get_format(void *), k4a_image_get_stride_bytes(void *);
int k4a_image_get_width_pixels(void *), k4a_image_get_height_pixels(void *);
size_t k4a_image_get_size(void *);
uint16_t *k4a_image_get_buffer(void *);
uint64_t k4a_image_get_device_timestamp_usec(void *);
int k4a_calibration_2d_to_3d(const calibration_t *, const float *, float, int, int, float *, int *);
int k4a_set_allocator(void *(*)(int, void **), void (*)(void *, void *));

enum { OK, FAILED, TIMEOUT, QUEUE = 3, DEPTH16 = 4, IR16 = 5, NEAR_MM = 2000 };

/* The tests read and set these by name. */
int64_t trackers, frames, buffers, faults, accepted, waits, last_time, depth_sum, ir_sum;
int64_t orientation, mode, gpu, depth_mode, color_resolution, people, stalled, full, failing;
char model[1024];

enum { CREATE = 1, ENQUEUE, POP, SKELETON }; /* values of `failing` */

static calibration_t calibration;
static frame_t *queue[QUEUE];
static int queued, is_shut_down;

/* Every image's pixels come through here, so a capture or image that is never released shows in `buffers`. */
static void *allocate(int size, void **context) { *context = NULL; buffers++; return malloc(size); }
static void deallocate(void *buffer, void *context) { (void)context; buffers--; free(buffer); }

static int64_t checked_sum(void *image, int format, uint64_t time) {
    int width = calibration.depth.width, height = calibration.depth.height;
    int64_t sum = 0;
    if (!image || k4a_image_get_format(image) != format || k4a_image_get_width_pixels(image) != width ||
        k4a_image_get_height_pixels(image) != height || k4a_image_get_stride_bytes(image) != 2 * width ||
        k4a_image_get_size(image) != (size_t)2 * width * height || k4a_image_get_device_timestamp_usec(image) != time)
        return -++faults;
    const uint16_t *pixels = k4a_image_get_buffer(image);
    for (int i = 0; i < width * height; i++) sum += (int64_t)pixels[i] * (i % 251);
    return sum;
}

static void find_middle(const uint16_t *depth, frame_t *frame) {
    double x = 0, y = 0, z = 0, count = 0;
    int width = calibration.depth.width, is_valid = 0;
    for (int i = 0; i < width * calibration.depth.height; i++)
        if (depth[i] && depth[i] < NEAR_MM) x += i % width, y += i / width, z += depth[i], count++;
    float pixel[2] = {x / count, y / count};
    if (count) k4a_calibration_2d_to_3d(&calibration, pixel, z / count, 0, 0, frame->middle, &is_valid);
    frame->people = is_valid ? people : 0;
}

int k4abt_tracker_create(const calibration_t *given, config_t config, void **tracker) {
    if (trackers || failing == CREATE) return FAILED;
    calibration = *given, depth_mode = given->depth_mode, color_resolution = given->color_resolution;
    orientation = config.orientation, mode = config.mode, gpu = config.gpu;
    strncpy(model, config.model ? config.model : "", sizeof model - 1);
    k4a_set_allocator(allocate, deallocate);
    is_shut_down = 0, last_time = -1, trackers++, *tracker = &calibration;
    return OK;
}

void k4abt_tracker_set_temporal_smoothing(void *tracker, float factor) { faults += tracker != &calibration || factor; }

int k4abt_tracker_enqueue_capture(void *tracker, void *capture, int32_t timeout_ms) {
    faults += tracker != &calibration || is_shut_down || timeout_ms != 0;
    if (failing == ENQUEUE) return FAILED;
    if (full || queued == QUEUE) return TIMEOUT;
    void *depth = k4a_capture_get_depth_image(capture), *ir = k4a_capture_get_ir_image(capture);
    frame_t *frame = queue[queued++] = calloc(1, sizeof *frame);
    frame->time = k4a_image_get_device_timestamp_usec(depth);
    faults += (int64_t)frame->time <= last_time;
    last_time = frame->time;
    depth_sum = checked_sum(depth, DEPTH16, frame->time), ir_sum = checked_sum(ir, IR16, frame->time);
    if (depth_sum >= 0) find_middle(k4a_image_get_buffer(depth), frame);
    k4a_image_release(depth), k4a_image_release(ir);
    k4a_capture_reference(frame->capture = capture);
    accepted++;
    return OK;
}

int k4abt_tracker_pop_result(void *tracker, frame_t **frame, int32_t timeout_ms) {
    faults += tracker != &calibration || timeout_ms < 0;
    if (failing == POP) return FAILED;
    if (stalled || !queued) return waits += timeout_ms > 0, TIMEOUT;
    *frame = queue[0], frames++;
    memmove(queue, queue + 1, --queued * sizeof *queue);
    return OK;
}

void k4abt_frame_release(frame_t *frame) { k4a_capture_release(frame->capture), free(frame), frames--; }
uint32_t k4abt_frame_get_num_bodies(frame_t *frame) { return frame->people; }
uint32_t k4abt_frame_get_body_id(frame_t *frame, uint32_t index) { (void)frame; return 7 + 3 * index; }
uint64_t k4abt_frame_get_device_timestamp_usec(frame_t *frame) { return frame->time; }

/* Joint j lies j mm right of the middle and 2j mm below it, a quarter turn about z. Further people stand behind. */
int k4abt_frame_get_body_skeleton(frame_t *frame, uint32_t index, skeleton_t *skeleton) {
    if (failing == SKELETON || index >= frame->people) return FAILED;
    for (int j = 0; j < 32; j++) {
        const float *middle = frame->middle;
        joint_t joint = {{middle[0] + j, middle[1] + 2 * j, middle[2] + 1500 * index}, {0.70710678f, 0, 0, 0.70710678f}, 2};
        skeleton->joints[j] = joint;
    }
    skeleton->joints[10].confidence = 1, skeleton->joints[17].confidence = 0; /* the thumbs */
    memset(skeleton->joints[17].wxyz, 0, sizeof skeleton->joints[17].wxyz);
    return OK;
}

void k4abt_tracker_shutdown(void *tracker) { faults += tracker != &calibration; is_shut_down = 1; }

void k4abt_tracker_destroy(void *tracker) {
    faults += tracker != &calibration || !is_shut_down;
    while (queued) frames++, k4abt_frame_release(queue[--queued]);
    k4a_set_allocator(NULL, NULL);
    trackers--;
}
