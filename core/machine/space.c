/*
 * A space is a treap of disjoint mappings, ordered by address. Nodes are shared between spaces and
 * copied only when changed, so a fork costs nothing and a new mapping costs the tree's depth.
 */
#include "machine/space.h"

#include "base/hash.h"
#include "base/intern.h"
#include "base/text.h"

#include <stdlib.h>

struct node {
    struct mapping mapping;
    struct node *lower, *higher;
    uint32_t priority, references;
};

struct space {
    struct spaces *spaces;
    struct node *root;
    uint64_t generation;
    int32_t pid;
    uint32_t references;
    struct footprint footprint;
};

struct spaces {
    pt_map *images; /* identity -> struct image * */
    struct arena arena;
    struct space *kernel;
    uint64_t generations;
};

enum { BUILD_ID_WORDS = 3, IMAGE_KEY_WORDS = 4 + BUILD_ID_WORDS };

static struct node *node_new(struct mapping mapping)
{
    struct node *node = pt_alloc(1, sizeof *node);
    node->mapping = mapping;
    node->priority = (uint32_t)(hash_word(hash_seed, mapping.start) >> 32);
    node->references = 1;
    return node;
}

static struct node *node_share(struct node *node)
{
    if (node)
        node->references++;
    return node;
}

static void node_drop(struct node *node)
{
    if (!node || --node->references)
        return;
    node_drop(node->lower);
    node_drop(node->higher);
    free(node);
}

/* Trades a reference for a node that may be changed. */
static struct node *node_own(struct node *node)
{
    if (node->references == 1)
        return node;
    node->references--;
    struct node *copy = node_new(node->mapping);
    copy->priority = node->priority;
    copy->lower = node_share(node->lower);
    copy->higher = node_share(node->higher);
    return copy;
}

/* Joins two trees, of which the first lies wholly below the second. */
static struct node *join(struct node *low, struct node *high)
{
    if (!low || !high)
        return low ? low : high;
    if (low->priority > high->priority) {
        low = node_own(low);
        low->higher = join(low->higher, high);
        return low;
    }
    high = node_own(high);
    high->lower = join(low, high->lower);
    return high;
}

/* Divides a tree at an address. The upper part of a mapping that spans it is left in `rest`. */
static void divide(struct node *tree, uint64_t address, struct node **low, struct node **high,
                   struct node **rest)
{
    if (!tree) {
        *low = *high = NULL;
        return;
    }
    tree = node_own(tree);
    struct mapping *mapping = &tree->mapping;
    if (mapping->start >= address) {
        *high = tree;
        divide(tree->lower, address, low, &tree->lower, rest);
        return;
    }
    if (mapping->end > address) {
        uint64_t offset = mapping->offset + (address - mapping->start);
        *rest = node_new((struct mapping){address, mapping->end, offset, mapping->image});
        mapping->end = address;
    }
    *low = tree;
    divide(tree->higher, address, &tree->higher, high, rest);
}

/* Leaves what lies below the address in `tree`, and returns the remainder. */
static struct node *cut_from(struct node **tree, uint64_t address)
{
    struct node *high, *rest = NULL;
    divide(*tree, address, tree, &high, &rest);
    return join(rest, high);
}

static bool is_anonymous(pt_text path)
{
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                           "[stack", "[heap]",    "[anon"};
    for (size_t i = 0; i < PT_COUNT(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (path.length >= length && memcmp(path.data, prefixes[i], length) == 0)
            return true;
    }
    return false;
}

static bool cut_suffix(pt_text *text, const char *suffix)
{
    size_t length = strlen(suffix);
    if (text->length < length || memcmp(text->data + text->length - length, suffix, length) != 0)
        return false;
    text->length -= length;
    return true;
}

static struct image describe_image(const struct space *space, const struct sideband *map)
{
    pt_text path = map->name;
    struct image image = {.build_id = map->map.build_id,
                          .device = map->map.device,
                          .inode = map->map.inode,
                          .pid = space->pid,
                          .kernel = map->map.kernel,
                          .anonymous = is_anonymous(path)};
    image.build_id.length = PT_MIN(image.build_id.length, PT_MAX_BUILD_ID);
    image.deleted = cut_suffix(&path, " (deleted)");
    if (image.anonymous && map->map.executable)
        path = pt_text_of(intern_format("/tmp/perf-%d.map", space->pid));
    image.path = pt_intern(path);
    return image;
}

static struct image *intern_image(struct spaces *spaces, const struct image *image)
{
    uint64_t key[IMAGE_KEY_WORDS] = {(uintptr_t)image->path, image->device, image->inode,
                                     (uint64_t)image->kernel << 1 | image->deleted};
    memcpy(&key[IMAGE_KEY_WORDS - BUILD_ID_WORDS], image->build_id.bytes, image->build_id.length);
    struct image **known = pt_map_insert(spaces->images, key, NULL);
    if (!*known) {
        *known = arena_alloc(&spaces->arena, sizeof **known);
        **known = *image;
    }
    return *known;
}

void space_map(struct space *space, const struct sideband *map)
{
    struct image described = describe_image(space, map);
    struct image *image = intern_image(space->spaces, &described);
    struct mapping mapping = {.start = map->map.start,
                              .offset = image->anonymous ? map->map.start : map->map.offset,
                              .image = image};
    if (__builtin_add_overflow(mapping.start, map->map.length, &mapping.end))
        mapping.end = UINT64_MAX;
    if (!image->code.image && (map->map.executable || image->kernel))
        image->code = mapping;
    if (mapping.start == mapping.end)
        return;

    space->footprint.end = PT_MAX(space->footprint.end, mapping.end);
    if (!space->footprint.program && map->map.executable && !image->anonymous)
        space->footprint.program = image;
    struct node *replaced = cut_from(&space->root, mapping.start);
    struct node *above = cut_from(&replaced, mapping.end);
    node_drop(replaced);
    space->root = join(join(space->root, node_new(mapping)), above);
    space_renew(space);
}

void space_renew(struct space *space)
{
    space->generation = ++space->spaces->generations;
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
    for (const struct node *node = space->root; node;) {
        if (address < node->mapping.start)
            node = node->lower;
        else if (address >= node->mapping.end)
            node = node->higher;
        else
            return &node->mapping;
    }
    return NULL;
}

struct footprint space_footprint(const struct space *space)
{
    return space->footprint;
}

const struct mapping *space_find_below(const struct space *space, uint64_t address)
{
    const struct mapping *nearest = NULL;
    for (const struct node *node = space->root; node;) {
        bool below = node->mapping.start <= address;
        nearest = below ? &node->mapping : nearest;
        node = below ? node->higher : node->lower;
    }
    return nearest;
}

uint64_t space_generation(const struct space *space)
{
    return space->generation;
}

struct space *space_new(struct spaces *spaces, int32_t pid)
{
    struct space *space = pt_alloc(1, sizeof *space);
    *space = (struct space){spaces, NULL, ++spaces->generations, pid, 1};
    return space;
}

struct space *space_share(struct space *space)
{
    space->references++;
    return space;
}

struct space *space_fork(struct space *parent, int32_t pid)
{
    struct space *child = space_new(parent->spaces, pid);
    child->root = node_share(parent->root);
    child->footprint = parent->footprint;
    child->generation = parent->generation;
    return child;
}

void space_drop(struct space *space)
{
    if (!space || --space->references)
        return;
    node_drop(space->root);
    free(space);
}

struct spaces *spaces_new(void)
{
    struct spaces *spaces = pt_alloc(1, sizeof *spaces);
    spaces->images = pt_map_new(IMAGE_KEY_WORDS, sizeof(struct image *));
    spaces->kernel = space_new(spaces, -1);
    return spaces;
}

void spaces_free(struct spaces *spaces)
{
    if (!spaces)
        return;
    space_drop(spaces->kernel);
    pt_map_free(spaces->images);
    arena_release(&spaces->arena);
    free(spaces);
}

struct space *spaces_kernel(struct spaces *spaces)
{
    return spaces->kernel;
}

struct image *spaces_image_at(const struct spaces *spaces, size_t index)
{
    if (index >= pt_map_count(spaces->images))
        return NULL;
    return *(struct image **)pt_map_value_at(spaces->images, index);
}
