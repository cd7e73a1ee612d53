/* A pair has one value for rows and one for columns. */
typedef struct {
    const float *ink;
    int sides[2];
    float paper, strongest;
    int start[2], end[2];      /* the glyph's box, outside which there is taken to be no ink */
    double origin[2], cell[2]; /* where the grid's first cell starts, and a cell's size */
} model_picture;

static inline float model_ink(const model_picture *p, int y, int x)
{
    return (p->ink[(int32_t)y * p->sides[1] + x] - p->paper) / p->strongest;
}

/* The first pixel of a mark holds its size negated, and each other a pixel nearer to that one. */
static inline int32_t model_mark(int32_t *marks, int32_t at)
{
    int32_t first = at;
    while (marks[first] > 0) first = marks[first] - 1;
    if (first != at) marks[at] = first + 1;
    return first;
}

/* Joins inked pixels into marks, and returns the size of the largest. */
static inline int32_t model_find_marks(const model_picture *p, int32_t *marks)
{
    int32_t at = 0, largest = 1;
    for (int y = 0; y < p->sides[0]; y++)
        for (int x = 0; x < p->sides[1]; x++, at++) {
            marks[at] = -(model_ink(p, y, x) > (float)MODEL_FAINT);
            for (int near_by = 0; near_by < 4 && marks[at]; near_by++) {
                int row = y - 1 + near_by / 3, column = x - 1 + near_by % 3;
                int32_t other = (int32_t)row * p->sides[1] + column, own = model_mark(marks, at);
                if (row < 0 || column < 0 || column >= p->sides[1] || !marks[other]) continue;
                if ((other = model_mark(marks, other)) == own) continue;
                int32_t first = own < other ? own : other, later = own + other - first;
                marks[first] += marks[later];
                marks[later] = first + 1;
                if (-marks[first] > largest) largest = -marks[first];
            }
        }
    return largest;
}

/* Sets the box round all ink or, given room for `marks`, round all marks but the specks. */
static inline void model_box(model_picture *p, int32_t *marks)
{
    double least = marks ? MODEL_SPECK * model_find_marks(p, marks) : 0;
    int32_t at = 0;
    for (int axis = 0; axis < 2; axis++) p->start[axis] = p->sides[axis], p->end[axis] = 0;
    for (int y = 0; y < p->sides[0]; y++)
        for (int x = 0; x < p->sides[1]; x++, at++) {
            if (marks ? -marks[model_mark(marks, at)] < least : model_ink(p, y, x) <= 0) continue;
            if (y < p->start[0]) p->start[0] = y;
            if (x < p->start[1]) p->start[1] = x;
            if (x >= p->end[1]) p->end[1] = x + 1;
            p->end[0] = y + 1;
        }
}

/* Scales the glyph to touch the grid's edges. */
static inline void model_fit_edges(model_picture *p)
{
    double size[2] = {(double)(p->end[0] - p->start[0]), (double)(p->end[1] - p->start[1])};
    double most = fmin(model_shape[0] / size[0], model_shape[1] / size[1]) * MODEL_STRETCH;
    for (int axis = 0; axis < 2; axis++) {
        double zoom = fmin(model_shape[axis] / size[axis], most);
        double cells = fmax(model_round(zoom * size[axis]), 1);
        p->cell[axis] = size[axis] / cells;
        p->origin[axis] = p->start[axis] - floor((model_shape[axis] - cells) / 2) * p->cell[axis];
    }
}

/* Centres the glyph's weight of ink and evens out its spread. */
static inline void model_fit_weight(model_picture *p)
{
    double centre[2];
    for (int axis = 0; axis < 2; axis++) {
        double total = 0, mean = 0, square = 0;
        for (int y = p->start[0]; y < p->end[0]; y++)
            for (int x = p->start[1]; x < p->end[1]; x++) {
                double ink = (double)model_ink(p, y, x), place = (axis ? x : y) - p->start[axis];
                total += ink, mean += ink * place, square += ink * place * place;
            }
        mean /= total;
        centre[axis] = p->start[axis] + mean + 0.5;
        p->cell[axis] = sqrt(square / total - mean * mean + 1.0 / 12);
        p->cell[axis] *= MODEL_DEVIATIONS / model_shape[axis];
    }
    double least = fmax(p->cell[0], p->cell[1]) / MODEL_STRETCH;
    for (int axis = 0; axis < 2; axis++) {
        p->cell[axis] = fmax(p->cell[axis], least);
        p->origin[axis] = centre[axis] - p->cell[axis] * model_shape[axis] / 2;
    }
}

/* The mean ink in a cell of the grid. */
static inline double model_mean(const model_picture *p, int at)
{
    double low[2], high[2], sum = 0;
    for (int axis = 0; axis < 2; axis++) {
        int place = axis ? at % model_shape[1] : at / model_shape[1];
        low[axis] = fmax(p->origin[axis] + p->cell[axis] * place, p->start[axis]);
        high[axis] = fmin(p->origin[axis] + p->cell[axis] * (place + 1), p->end[axis]);
        if (high[axis] <= low[axis]) return 0;
    }
    for (int y = (int)low[0]; y < high[0]; y++)
        for (int x = (int)low[1]; x < high[1]; x++)
            sum += (double)model_ink(p, y, x) * (fmin(high[0], y + 1) - fmax(low[0], y))
                * (fmin(high[1], x + 1) - fmax(low[1], x));
    return sum / p->cell[0] / p->cell[1];
}

/* Averaging fades strokes that are thinner than a cell. This restores their tone. */
static inline double model_gain(const model_picture *p)
{
    double sums[2] = {1e-9, 1e-9}, squares[2] = {1e-9, 1e-9}, ink;
    for (int y = p->start[0]; y < p->end[0]; y++)
        for (int x = p->start[1]; x < p->end[1]; x++)
            sums[0] += ink = (double)model_ink(p, y, x), squares[0] += ink * ink;
    for (int at = 0; at < model_shape[0] * model_shape[1]; at++)
        sums[1] += ink = model_mean(p, at), squares[1] += ink * ink;
    return squares[0] / sums[0] / (squares[1] / sums[1]);
}

/* Whether the glyph came on the grid and fills it, as those in training did. */
static inline int model_is_placed(model_picture *p)
{
    if (!MODEL_ALIGNED || p->sides[0] != model_shape[0] || p->sides[1] != model_shape[1]) return 0;
    model_box(p, NULL);
    return (double)(p->end[0] - p->start[0]) / p->sides[0] >= MODEL_WITHOUT_MARGINS
        || (double)(p->end[1] - p->start[1]) / p->sides[1] >= MODEL_WITHOUT_MARGINS;
}

/* A blank picture is answered here. */
static inline const char *model_add_picture(
    model_state *state, const float *ink, int height, int width, int32_t *scratch,
    model_answer *answer)
{
    model_picture p = {ink, {height, width}, 0, -INFINITY, {0, 0}, {0, 0}, {0, 0}, {0, 0}};
    int is_blank = 1;
    if (!ink || !scratch || height < 1 || width < 1)
        return "Give a picture, its height and width, and scratch space for as many values.";
    for (int32_t at = 0; at < (int32_t)height * width; at++) {
        if (!isfinite(ink[at]) || ink[at] > 1) return "Give ink from 0 for paper to 1.";
        p.paper = fminf(p.paper, ink[at]);
        p.strongest = fmaxf(p.strongest, ink[at]);
    }
    p.strongest -= p.paper;
    if (p.strongest > 0) {
        int is_placed = model_is_placed(&p);
        double gain = 1;
        if (!is_placed) {
            model_box(&p, scratch);
            (MODEL_ALIGNED ? model_fit_edges : model_fit_weight)(&p);
            gain = model_gain(&p);
        }
        for (int at = 0; at < model_shape[0] * model_shape[1]; at++) {
            float mean = is_placed ? model_ink(&p, at / width, at % width)
                                   : (float)fmin(model_mean(&p, at) * gain, 1);
            float level = (float)model_round((double)(mean * 255)) / 255;
            is_blank = is_blank && level <= 0;
            model_add(state, at, (double)level);
        }
    }
    if (is_blank) answer->prediction = MODEL_BLANK;
    return NULL;
}
