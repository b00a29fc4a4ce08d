package text

func (p *printer) listings() {}
